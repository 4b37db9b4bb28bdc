package cloud

import (
	"context"
	"regexp"
	"strings"
)

// Roles makes IAM roles and instance profiles. Their IDs are their names, which must come from IAMName.
type Roles interface {
	CreateRole(context.Context, RoleRequest) (Resource, error)
	// AttachPolicy takes an ARN, or the name of one of AWS's managed policies.
	AttachPolicy(ctx context.Context, role, policy string) error
	PutPolicy(ctx context.Context, role, name, document string) error
	CreateProfile(ctx context.Context, name, path string, tags Tags) (Resource, error)
	AddRole(ctx context.Context, profile, role string) error
}

// RoleRequest asks for a role.
type RoleRequest struct {
	Name, Path string
	Boundary   string // a policy's ARN, if any
	Trusts     string // the service that may assume it, such as ec2
	Tags       Tags
}

// IAMName names an environment's role or instance profile. IAM cannot search by tag, so the name says whose it is.
func IAMName(environment, purpose string) string { return "zonedeck-" + environment + "-" + purpose }

var (
	iamName    = regexp.MustCompile(`^zonedeck-([0-9a-z]+)-`)
	iamTagText = regexp.MustCompile(`^[\pL\pZ\pN_.:/=+\-@]*$`)
)

// EnvironmentOfIAMName undoes IAMName, and returns nothing for another name. Only the tags are proof.
func EnvironmentOfIAMName(name string) string {
	if match := iamName.FindStringSubmatch(name); match != nil {
		return match[1]
	}
	return ""
}

// ForIAM returns the tags that IAM can hold, and the keys of the others. Its alphabet
// is narrower than EC2's, and it takes keys that differ only in letter case for one.
func (t Tags) ForIAM() (held Tags, left []string) {
	held = Tags{}
	seen := map[string]bool{}
	for _, key := range t.Keys() {
		folded := strings.ToLower(key)
		if seen[folded] || !iamTagText.MatchString(key+t[key]) {
			left = append(left, key)
			continue
		}
		seen[folded], held[key] = true, t[key]
	}
	return held, left
}

// Partition is the second field of the ARNs in a region.
func Partition(region string) string {
	for prefix, partition := range map[string]string{"cn-": "aws-cn", "us-gov-": "aws-us-gov", "eusc-": "aws-eusc"} {
		if strings.HasPrefix(region, prefix) {
			return partition
		}
	}
	return "aws"
}
