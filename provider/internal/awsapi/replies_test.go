package awsapi

import (
	"fmt"
	"net/http"
	"testing"
	"testing/synctest"

	"github.com/aws/aws-sdk-go-v2/service/ssm"

	"github.com/zonedeck/zonedeck/internal/cloud"
	"github.com/zonedeck/zonedeck/internal/ec2sim"
	"github.com/zonedeck/zonedeck/internal/placement"
)

func TestAGarbledReplyIsNoAnswer(t *testing.T) {
	calls := map[string]func(account) error{
		"list":   func(a account) error { return errorOf(a.Find(ctx, cloud.Query{Kind: cloud.VPC})) },
		"create": func(a account) error { return errorOf(a.CreateVPC(ctx, "10.0.0.0/16", ours)) },
		"delete": func(a account) error { return a.Remove(ctx, cloud.Resource{Kind: cloud.VPC, ID: "vpc-1"}) },
		"sts":    func(a account) error { return errorOf(a.Identity(ctx)) },
		"quotas": func(a account) error { return errorOf(a.Quota(ctx, placement.VPCQuota)) },
		"prices": func(a account) error { return errorOf(a.Prices(ctx, []string{"m5.large"})) },
		"ssm": func(a account) error {
			return do(ctx, a.session, a.ssm.GetParameters, &ssm.GetParametersInput{Names: []string{"/a"}})
		},
	}
	for _, garble := range []ec2sim.Garble{ec2sim.BlankReply, ec2sim.TruncatedReply, ec2sim.HTMLReply} {
		spoil := func(ec2sim.Call) ec2sim.Fault { return ec2sim.Fault{Garble: garble} }
		for name, send := range calls {
			t.Run(fmt.Sprint(name, garble), func(t *testing.T) {
				synctest.Test(t, func(t *testing.T) {
					failsAs(t, send(newAccount(ec2sim.Conditions{Intercept: spoil})), cloud.Unanswered)
				})
			})
		}
	}
}

func TestABlankReplyToAssumeRoleIsAHitch(t *testing.T) {
	sharedFile(t, credentialsFile, keysFor("base", "KEY"))
	sharedFile(t, configFile, "[profile role]\nrole_arn = arn:aws:iam::123456789012:role/r\nsource_profile = base\n")
	serve(t, http.HandlerFunc(func(http.ResponseWriter, *http.Request) {}))
	failsAs(t, errorOf(connectShared("role").CreateVPC(ctx, "10.0.0.0/16", ours)), cloud.Unreachable)
}

func TestARootWithANamespacePrefixIsWhole(t *testing.T) {
	const reply = `<n:DescribeVpcsResponse xmlns:n="urn:ec2"><n:vpcSet/></n:DescribeVpcsResponse>`
	equal(t, isWholeXML([]byte(reply)), true)
	equal(t, isWholeXML([]byte(reply[:len(reply)-5])), false)
}
