package cli

import (
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/zonedeck/zonedeck/internal/cloud"
)

type policy struct {
	Version   string
	Statement []statement
}

type statement struct {
	Sid       string
	Effect    string
	Action    []string
	Resource  string
	Condition map[string]map[string]string `json:",omitempty"`
}

// conditions keep the two IAM actions to the one service that each is for.
var conditions = map[string]map[string]map[string]string{
	cloud.PassRole:                {"StringLike": {"iam:PassedToService": "ec2.amazonaws.com*"}}, // China's ends in .cn
	cloud.CreateServiceLinkedRole: {"StringEquals": {"iam:AWSServiceName": "spot.amazonaws.com"}},
}

// policyFor groups the actions by purpose, so that an optional one can be cut as a whole.
func policyFor(permissions []cloud.Permission) policy {
	document := policy{Version: "2012-10-17"}
	for _, permission := range permissions {
		sid := either(permission.Optional, "OptionalFor", "RequiredFor")
		for word := range strings.FieldsSeq(permission.Purpose) {
			sid += strings.ToUpper(word[:1]) + word[1:]
		}
		i := slices.IndexFunc(document.Statement, func(s statement) bool { return s.Sid == sid })
		if i < 0 {
			i = len(document.Statement)
			document.Statement = append(document.Statement, statement{
				Sid: sid, Effect: "Allow", Resource: "*", Condition: conditions[permission.Action],
			})
		}
		document.Statement[i].Action = append(document.Statement[i].Action, permission.Action)
	}
	return document
}

func (p *Program) policyCommand() *cobra.Command {
	return &cobra.Command{
		Use: "iam-policy", Short: "Print the least IAM policy that zonedeck needs", Args: takes(0, 0),
		RunE: func(*cobra.Command, []string) error { return show(p, policyFor(p.engine().Permissions()), nil) },
	}
}
