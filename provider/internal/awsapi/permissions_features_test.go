package awsapi

import (
	"path"
	"slices"
	"strings"
	"testing"

	"github.com/zonedeck/zonedeck/internal/cloud"
)

func actionsWhere(needs cloud.Needs, holds func(cloud.Permission) bool) (actions []string) {
	for _, p := range NewConnector("", nil).PermissionsFor(needs) {
		if holds(p) {
			actions = append(actions, p.Action)
		}
	}
	return actions
}

func TestTheUsualPolicyGainsNoWriteToIAM(t *testing.T) {
	writes := func(p cloud.Permission) bool { return strings.HasPrefix(p.Action, "iam:") && !isRead(p.Action) }
	equal(t, actionsWhere(cloud.Needs{}, writes), []string{cloud.PassRole, cloud.CreateServiceLinkedRole})
}

func TestTheTaggedFormLeavesNoDeleteUnlimited(t *testing.T) {
	removals := convert(cloud.Kinds(), func(f cloud.Facts) string { return f.Remove })
	unlimited := func(p cloud.Permission) bool {
		dangerous := slices.Contains(removals, p.Action) || p.Action == "ec2:CreateTags"
		return dangerous && p.Condition.Key == ""
	}
	equal(t, actionsWhere(cloud.Needs{Features: cloud.Features(), TaggedOnly: true}, unlimited),
		[]string{"scheduler:DeleteSchedule"}) // a schedule can bear no tag
}

func TestThePolicyLeavesOutARoleThatIsOnlyNamedAfterZonedeck(t *testing.T) {
	for name, ours := range map[string]bool{cloud.IAMName("0123456789ab", "node"): true, "zonedeck-ci-admin": false} {
		equal(t, must(path.Match(ownRoles, "arn:aws:iam::123456789012:role/"+name)), ours)
		equal(t, must(path.Match(ownProfiles, "arn:aws:iam::123456789012:instance-profile/"+name)), ours)
	}
}

func TestAStatementHasOneResourceAndCondition(t *testing.T) {
	first := map[string]cloud.Permission{}
	for _, p := range NewConnector("", nil).PermissionsFor(cloud.Needs{Features: cloud.Features(), TaggedOnly: true}) {
		if other, seen := first[p.Purpose]; seen {
			equal(t, p.Resource, other.Resource)
			equal(t, p.Condition, other.Condition)
		}
		first[p.Purpose] = p
	}
}
