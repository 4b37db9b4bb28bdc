package awsapi

import (
	"context"
	"fmt"

	"github.com/aws/aws-sdk-go-v2/aws/arn"
	"github.com/aws/aws-sdk-go-v2/service/iam"
	"github.com/aws/aws-sdk-go-v2/service/iam/types"

	"github.com/zonedeck/zonedeck/internal/cloud"
)

const trustPolicy = `{"Version":"2012-10-17","Statement":[` +
	`{"Effect":"Allow","Principal":{"Service":%q},"Action":"sts:AssumeRole"}]}`

func (s *session) CreateRole(ctx context.Context, r cloud.RoleRequest) (cloud.Resource, error) {
	principal := r.Trusts + ".amazonaws.com"
	if r.Trusts == "ec2" && s.partition() == china {
		principal += ".cn"
	}
	err := do(ctx, s, s.iam.CreateRole, &iam.CreateRoleInput{
		RoleName: &r.Name, Path: omitEmpty(r.Path), PermissionsBoundary: omitEmpty(r.Boundary), Tags: iamTags(r.Tags),
		AssumeRolePolicyDocument: new(fmt.Sprintf(trustPolicy, principal)),
	})
	return iamResource(cloud.Role, r.Name, nil), err
}

func (s *session) AttachPolicy(ctx context.Context, role, policy string) error {
	if !arn.IsARN(policy) {
		policy = "arn:" + cloud.Partition(s.region) + ":iam::aws:policy/" + policy
	}
	return do(ctx, s, s.iam.AttachRolePolicy, &iam.AttachRolePolicyInput{RoleName: &role, PolicyArn: &policy})
}

func (s *session) PutPolicy(ctx context.Context, role, name, document string) error {
	in := &iam.PutRolePolicyInput{RoleName: &role, PolicyName: &name, PolicyDocument: &document}
	return do(ctx, s, s.iam.PutRolePolicy, in)
}

func (s *session) CreateProfile(ctx context.Context, name, path string, tags cloud.Tags) (cloud.Resource, error) {
	in := &iam.CreateInstanceProfileInput{InstanceProfileName: &name, Path: omitEmpty(path), Tags: iamTags(tags)}
	return iamResource(cloud.InstanceProfile, name, nil), do(ctx, s, s.iam.CreateInstanceProfile, in)
}

func (s *session) AddRole(ctx context.Context, profile, role string) error {
	in := &iam.AddRoleToInstanceProfileInput{InstanceProfileName: &profile, RoleName: &role}
	return do(ctx, s, s.iam.AddRoleToInstanceProfile, in)
}

func iamTags(tags cloud.Tags) []types.Tag {
	held, _ := tags.ForIAM()
	return convert(held.Keys(), func(key string) types.Tag { return types.Tag{Key: &key, Value: new(held[key])} })
}

func iamResource(kind cloud.Kind, name string, tags []types.Tag) cloud.Resource {
	res := cloud.Resource{Kind: kind, ID: name, State: cloud.Ready, Tags: make(cloud.Tags, len(tags))}
	for _, tag := range tags {
		res.Tags[line(tag.Key)] = line(tag.Value)
	}
	return res
}

// removeRole takes every policy off first, even one that someone has added since.
func (s *session) removeRole(ctx context.Context, role cloud.Resource) error {
	attachedIn := &iam.ListAttachedRolePoliciesInput{RoleName: &role.ID}
	attached, err := pages(ctx, s, s.iam.ListAttachedRolePolicies, attachedIn, &attachedIn.Marker,
		func(out *iam.ListAttachedRolePoliciesOutput) ([]types.AttachedPolicy, *string) {
			return out.AttachedPolicies, out.Marker
		})
	if err != nil {
		return err
	}
	for _, policy := range attached {
		in := &iam.DetachRolePolicyInput{RoleName: &role.ID, PolicyArn: policy.PolicyArn}
		if err := unless(cloud.NotFound, do(ctx, s, s.iam.DetachRolePolicy, in)); err != nil {
			return err
		}
	}
	if err := s.deleteInlinePolicies(ctx, role.ID); err != nil {
		return err
	}
	return do(ctx, s, s.iam.DeleteRole, &iam.DeleteRoleInput{RoleName: &role.ID})
}

func (s *session) deleteInlinePolicies(ctx context.Context, role string) error {
	listIn := &iam.ListRolePoliciesInput{RoleName: &role}
	names, err := pages(ctx, s, s.iam.ListRolePolicies, listIn, &listIn.Marker,
		func(out *iam.ListRolePoliciesOutput) ([]string, *string) { return out.PolicyNames, out.Marker })
	for _, name := range names {
		in := &iam.DeleteRolePolicyInput{RoleName: &role, PolicyName: &name}
		if err := unless(cloud.NotFound, do(ctx, s, s.iam.DeleteRolePolicy, in)); err != nil {
			return err
		}
	}
	return err
}

// removeProfile reads which role it holds only now, since a sweep may not be allowed to tell.
func (s *session) removeProfile(ctx context.Context, profile cloud.Resource) error {
	out, err := call(ctx, s, s.iam.GetInstanceProfile, &iam.GetInstanceProfileInput{InstanceProfileName: &profile.ID})
	if err != nil {
		return err
	}
	for _, role := range value(out.InstanceProfile).Roles {
		in := &iam.RemoveRoleFromInstanceProfileInput{InstanceProfileName: &profile.ID, RoleName: role.RoleName}
		if err := unless(cloud.NotFound, do(ctx, s, s.iam.RemoveRoleFromInstanceProfile, in)); err != nil {
			return err
		}
	}
	return do(ctx, s, s.iam.DeleteInstanceProfile, &iam.DeleteInstanceProfileInput{InstanceProfileName: &profile.ID})
}
