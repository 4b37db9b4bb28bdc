package awsapi

import (
	"context"
	"slices"

	"github.com/aws/aws-sdk-go-v2/service/iam"
	"github.com/aws/aws-sdk-go-v2/service/iam/types"

	"github.com/zonedeck/zonedeck/internal/cloud"
)

// longestIAMPage is the most that IAM's lists take for MaxItems.
const longestIAMPage int32 = 1000

// findByName stands in for the filters that IAM lacks. Its lists omit tags, so it
// gets each entity whose name fits. No path narrows the list, as that is the user's to choose.
func findByName(
	ctx context.Context, q cloud.Query,
	list func(context.Context) ([]string, error), get func(context.Context, string) (cloud.Resource, error),
) ([]cloud.Resource, error) {
	names := q.IDs
	if len(names) == 0 {
		all, err := list(ctx)
		if err != nil {
			return nil, err
		}
		names = slices.DeleteFunc(all, func(name string) bool {
			id := cloud.EnvironmentOfIAMName(name)
			return id == "" || id != q.Environment && q.Environment != cloud.AnyEnvironment
		})
	}
	return gather(ctx, names, func(ctx context.Context, name string) ([]cloud.Resource, error) {
		res, err := get(ctx, name)
		if err != nil {
			return nil, unless(cloud.NotFound, err)
		}
		return []cloud.Resource{res}, nil
	})
}

func (s *session) findRoles(ctx context.Context, q cloud.Query) ([]cloud.Resource, error) {
	return findByName(ctx, q, s.roleNames, func(ctx context.Context, name string) (cloud.Resource, error) {
		out, err := call(ctx, s, s.iam.GetRole, &iam.GetRoleInput{RoleName: &name})
		return iamResource(cloud.Role, name, value(value(out).Role).Tags), err
	})
}

func (s *session) roleNames(ctx context.Context) ([]string, error) {
	in := &iam.ListRolesInput{MaxItems: new(longestIAMPage)}
	return pages(ctx, s, s.iam.ListRoles, in, &in.Marker, func(out *iam.ListRolesOutput) ([]string, *string) {
		return convert(out.Roles, func(r types.Role) string { return line(r.RoleName) }), out.Marker
	})
}

func (s *session) findProfiles(ctx context.Context, q cloud.Query) ([]cloud.Resource, error) {
	return findByName(ctx, q, s.profileNames, func(ctx context.Context, name string) (cloud.Resource, error) {
		out, err := call(ctx, s, s.iam.GetInstanceProfile, &iam.GetInstanceProfileInput{InstanceProfileName: &name})
		return iamResource(cloud.InstanceProfile, name, value(value(out).InstanceProfile).Tags), err
	})
}

func (s *session) profileNames(ctx context.Context) ([]string, error) {
	in := &iam.ListInstanceProfilesInput{MaxItems: new(longestIAMPage)}
	name := func(p types.InstanceProfile) string { return line(p.InstanceProfileName) }
	return pages(ctx, s, s.iam.ListInstanceProfiles, in, &in.Marker,
		func(out *iam.ListInstanceProfilesOutput) ([]string, *string) {
			return convert(out.InstanceProfiles, name), out.Marker
		})
}
