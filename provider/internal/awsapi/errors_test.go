package awsapi

import (
	"errors"
	"net/http"
	"testing"

	"github.com/aws/aws-sdk-go-v2/service/ec2"

	"github.com/zonedeck/zonedeck/internal/cloud"
	"github.com/zonedeck/zonedeck/internal/ec2sim"
)

// parsed returns what the SDK makes of a reply.
func parsed(reply handlerTransport) error {
	return errorOf(through(reply, testRegion).ec2.DescribeVpcs(ctx, &ec2.DescribeVpcsInput{}))
}

func TestAnswersAreClassified(t *testing.T) {
	for _, tc := range []struct {
		action        string
		status        int
		code, message string
		want          cloud.ErrorKind
	}{
		{"CreateVpc", 403, "UnauthorizedOperation", "", cloud.Denied},
		{"RunInstances", 400, "AuthFailure.ServiceLinkedRoleCreationNotPermitted", "", cloud.Denied},
		{"CreateVpc", 400, "RequestExpired", "", cloud.Expired},
		{
			"CreateVpc", 401, "AuthFailure", "AWS was not able to validate the provided access credentials",
			cloud.NoCredentials,
		},
		{
			"ReleaseAddress", 401, "AuthFailure", "AWS was not able to validate the provided access credentials",
			cloud.NoCredentials,
		},
		{"RunInstances", 400, "AuthFailure", "Not authorized for images: [ami-1]", cloud.Other},
		{"CreateVpc", 503, "RequestLimitExceeded", "", cloud.Throttled},
		{"CreateTags", 400, "ConcurrentTagAccess", "", cloud.Throttled},
		{"CreateVpc", 500, "InternalError", "", cloud.Unanswered},
		{"CreateVpc", 503, "Unavailable", "", cloud.Unanswered},
		{"CreateSubnet", 400, "InvalidVpcID.NotFound", "", cloud.NotFound},
		{"CreateNatGateway", 400, "InvalidSubnet", "", cloud.NotFound},
		{"DeleteNatGateway", 400, "NatGatewayNotFound", "", cloud.NotFound},
		{
			"CreateRoute", 400, "InvalidParameterValue",
			"route table rtb-1 and network gateway igw-1 belong to different networks", cloud.NotFound,
		},
		{"CreateRoute", 400, "InvalidParameterValue", "something else", cloud.Other},
		{
			"AssociateRouteTable", 400, "InvalidParameterValue", "rtb-1 and subnet-1 belong to different networks",
			cloud.Other,
		},
		{"RunInstances", 400, "InvalidAMIID.NotFound", "", cloud.Other}, // not ours, so waiting will not help
		{"CreateSubnet", 400, "InvalidSubnet.Conflict", "", cloud.Exists},
		{"CreateRoute", 400, "RouteAlreadyExists", "", cloud.Exists},
		{"DeleteVpc", 400, "DependencyViolation", "", cloud.InUse},
		{
			"DeleteNetworkInterface", 400, "InvalidParameterValue", "Network interface 'eni-1' is currently in use.",
			cloud.InUse,
		},
		{"DeleteVolume", 400, "IncorrectState", "", cloud.InUse},
		{"TerminateInstances", 400, "OperationNotPermitted", "", cloud.Other},
		{"StopInstances", 400, "IncorrectInstanceState", "", cloud.Other},
		{"RunInstances", 500, "InsufficientInstanceCapacity", "", cloud.NoCapacity},
		{"StartInstances", 500, "InsufficientInstanceCapacity", "", cloud.NoCapacity},
		{"RunInstances", 400, "VolumeTypeNotAvailableInZone", "", cloud.NoCapacity},
		{"CreateSubnet", 400, "Unsupported", "", cloud.Other},
		{"AllocateAddress", 500, "InsufficientAddressCapacity", "", cloud.Other},
		{"RunInstances", 400, "VcpuLimitExceeded", "", cloud.OverQuota},
		{"CreateVpc", 400, "VpcLimitExceeded", "", cloud.OverQuota},
		{"RunInstances", 400, "IdempotentInstanceTerminated", "", cloud.TokenSpent},
	} {
		t.Run(tc.action+" "+tc.code, func(t *testing.T) {
			got := classify("ec2:"+tc.action, parsed(refusal(tc.status, tc.code, tc.message)))
			equal(t, []any{got.Kind, got.Action, got.Code}, []any{tc.want, "ec2:" + tc.action, tc.code})
		})
	}
}

func TestAnUnreadableReplyLeavesDoubt(t *testing.T) {
	for name, tc := range map[string]struct {
		status int
		body   string
	}{
		"a proxy's page": {http.StatusBadGateway, "<html><body>Bad gateway<br></body></html>"},
		"cut short":      {http.StatusOK, "<CreateVpcResponse><vpc><vpcId>vpc-"},
		"empty":          {http.StatusOK, ""},
	} {
		t.Run(name, func(t *testing.T) {
			s := through(handlerTransport(func(w http.ResponseWriter, _ *http.Request) {
				w.WriteHeader(tc.status)
				_, _ = w.Write([]byte(tc.body))
			}), testRegion)
			failsAs(t, errorOf(s.CreateVPC(ctx, "10.0.0.0/16", ours)), cloud.Unanswered)
		})
	}
}

func TestARequestThatWasNeverSentLeavesNoDoubt(t *testing.T) {
	sharedFile(t, credentialsFile, keysFor("default", "KEY"))
	serve(t, http.NotFoundHandler()).Close()
	failsAs(t, errorOf(connectShared("").CreateVPC(ctx, "10.0.0.0/16", ours)), cloud.Unreachable)
}

func TestMessagesAreOneCleanLine(t *testing.T) {
	s := through(refusal(403, "UnauthorizedOperation",
		"No\u202e\u0085.\n Never. Encoded authorization failure message: AAAA"), testRegion)
	got, _ := errors.AsType[*cloud.Error](errorOf(s.Zones(ctx)))
	equal(t, got.Error(), "ec2:DescribeAvailabilityZones: No. Never. (UnauthorizedOperation)")
}

func TestTagsAreCleaned(t *testing.T) {
	a := newAccount(ec2sim.Conditions{})
	must(a.CreateVPC(ctx, "10.0.0.0/16", cloud.Tags{cloud.TagID: "abc", "Na\u202eme": "one\r\ntwo\u007f"}))
	equal(t, a.one(cloud.VPC).Tags, cloud.Tags{cloud.TagID: "abc", "Name": "one two"})
	equal(t, line(new("\x1b]52;c;AAAA\a\x1b[2Jplain")), "plain") // XML cannot carry these, but JSON can
}
