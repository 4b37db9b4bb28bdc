package awsapi

import (
	"go/ast"
	"go/parser"
	"go/token"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/zonedeck/zonedeck/internal/cloud"
	"github.com/zonedeck/zonedeck/internal/ec2sim"
)

// implied are the actions that AWS checks on the way through another.
var implied = slices.Concat(keyActions, words(`ec2:CreateTags iam:PassRole iam:CreateServiceLinkedRole
	eks:TagResource iam:TagRole iam:TagInstanceProfile ssm:ResumeSession ssmmessages:OpenDataChannel`))

var keyActions = words(`kms:CreateGrant kms:Decrypt kms:DescribeKey kms:GenerateDataKeyWithoutPlaintext
	kms:ReEncryptFrom kms:ReEncryptTo`)

func everyPermission() []cloud.Permission {
	return NewConnector("", nil).PermissionsFor(cloud.Needs{Features: cloud.Features()})
}

// calledActions reads the source for every use of a session's client, such as s.ec2.CreateVpc.
func calledActions() map[string]bool {
	// STS is left out: GetCallerIdentity needs no permission.
	services := map[string]string{
		"ec2": "ec2", "iam": "iam", "ssm": "ssm", "quotas": "servicequotas", "pricing": "pricing",
		"eks": "eks", "scheduler": "scheduler", "elb": "elasticloadbalancing", "elbv2": "elasticloadbalancing",
	}
	called := map[string]bool{}
	for _, name := range must(filepath.Glob("*.go")) {
		if strings.HasSuffix(name, "_test.go") || strings.HasPrefix(name, "permissions") {
			continue
		}
		for node := range ast.Preorder(must(parser.ParseFile(token.NewFileSet(), name, nil, 0))) {
			if method, ok := node.(*ast.SelectorExpr); ok {
				receiver := method.X
				if lazy, isCall := receiver.(*ast.CallExpr); isCall { // such as s.eks()
					receiver = lazy.Fun
				}
				if client, ok := receiver.(*ast.SelectorExpr); ok && services[client.Sel.Name] != "" &&
					method.Sel.Name != "Options" {
					called[services[client.Sel.Name]+":"+method.Sel.Name] = true
				}
			}
		}
	}
	return called
}

func TestPermissionsAreTheCallsThatAreMade(t *testing.T) {
	want := calledActions()
	for _, action := range implied {
		want[action] = true
	}
	got := convert(everyPermission(), func(p cloud.Permission) string { return p.Action })
	slices.Sort(got)
	equal(t, slices.Compact(got), slices.Sorted(maps.Keys(want)))
}

// tried sorts the actions that were not allowed by whether they were denied.
func tried(t *testing.T, c ec2sim.Conditions) (denied, untested []string) {
	a := newAccount(c)
	for _, p := range a.TryPermissions(ctx) {
		if cloud.KindOf(p.Err) == cloud.Denied {
			denied = append(denied, p.Action)
		} else if p.Err != nil {
			untested = append(untested, p.Action)
		}
	}
	equal(t, slices.IndexFunc(a.sim.Calls(), func(call ec2sim.Call) bool { return call.Write }), -1)
	return denied, untested
}

func TestTryingPermissionsWritesNothing(t *testing.T) {
	denied, untested := tried(t, ec2sim.Conditions{})
	equal(t, denied, nil)
	equal(t, untested, slices.Concat(
		[]string{"ec2:ModifyVpcAttribute", cloud.PassRole, cloud.CreateServiceLinkedRole}, keyActions))
}

func TestADeniedActionIsNamed(t *testing.T) {
	for _, action := range []string{
		"ec2:CreateVpc", "ec2:RunInstances", "ec2:DescribeImages", "ssm:GetParameters", "pricing:GetProducts",
		"servicequotas:GetServiceQuota",
	} {
		denied, _ := tried(t, ec2sim.Conditions{Denied: []string{action}})
		equal(t, denied, []string{action})
	}
}

func TestAThrottledProbeIsNotADenial(t *testing.T) {
	denied, untested := tried(t, failing("CreateVpc", 1, ec2sim.Fault{Code: "RequestLimitExceeded"}))
	equal(t, denied, nil)
	equal(t, untested[0], "ec2:CreateVpc")
}
