package ec2sim

import (
	"path"
	"slices"
	"time"
)

type instanceProfile struct {
	entity
	Role string
	// Usable is when EC2 learns that it has a role.
	Usable time.Time
}

func (p *instanceProfile) view(d *directory) doc {
	var roles []doc
	if ro, ok := lookUp(d.Roles, p.Role); ok {
		roles = append(roles, ro.view())
	}
	return doc{
		"InstanceProfileName": p.Name, "InstanceProfileId": "AIPA" + p.Name, "Path": p.Path, "Arn": p.ARN,
		"CreateDate": p.Created, "Roles": members(roles),
	}
}

func (p *instanceProfile) reply(d *directory) doc {
	return doc{"InstanceProfile": p.view(d).with(p.tagsView())}
}

func (r *request) namedProfile() (*instanceProfile, error) {
	return findNamed(r, r.iam.Profiles, "InstanceProfileName")
}

func createProfile(r *request) (doc, error) {
	e, err := newEntity(r, r.iam.Profiles, "instance-profile", r.text("InstanceProfileName"), 128)
	if err != nil {
		return nil, err
	}
	p := &instanceProfile{entity: e}
	r.iam.Profiles = append(r.iam.Profiles, p)
	return p.reply(r.iam), nil
}

func getProfile(r *request) (doc, error) {
	p, err := r.namedProfile()
	if err != nil {
		return nil, err
	}
	return p.reply(r.iam), nil
}

func listProfiles(r *request) (doc, error) {
	return listNamed(r, r.iam.Profiles, "InstanceProfiles", func(p *instanceProfile) doc { return p.view(r.iam) }), nil
}

func addRoleToProfile(r *request) (doc, error) {
	p, err := r.namedProfile()
	if err != nil {
		return nil, err
	}
	ro, err := findNamed(r, r.iam.Roles, "RoleName")
	if err != nil {
		return nil, err
	}
	if p.Role != "" {
		return nil, refuse("LimitExceeded", "Cannot exceed quota for InstanceSessionsPerInstanceProfile: 1")
	}
	p.Role, p.Usable = ro.Name, r.now.Add(r.conditions.ProfileLag)
	return nil, nil
}

func removeRoleFromProfile(r *request) (doc, error) {
	p, err := r.namedProfile()
	if err != nil {
		return nil, err
	}
	if p.Role != r.text("RoleName") {
		return nil, refuse("NoSuchEntity", "The role with name %s cannot be found.", r.text("RoleName"))
	}
	p.Role = ""
	return nil, nil
}

// deleteProfile is not held up by a machine that runs with it, which just loses its rights.
func deleteProfile(r *request) (doc, error) {
	p, err := r.namedProfile()
	if err != nil {
		return nil, err
	}
	if p.Role != "" {
		return nil, refuse("DeleteConflict", "Cannot delete entity, must remove roles from instance profile first.")
	}
	r.iam.Profiles = slices.DeleteFunc(r.iam.Profiles, func(other *instanceProfile) bool { return other == p })
	return nil, nil
}

// checkProfile takes a profile that IAM does not have on trust, so that anyone's file can be tried in the demo.
func (r *request) checkProfile(arn string) error {
	p, known := lookUp(r.iam.Profiles, path.Base(arn))
	if known && (p.Role == "" || p.Usable.After(r.now)) {
		return invalidValue("Value (%s) for parameter iamInstanceProfile.name is invalid. "+
			"Invalid IAM Instance Profile name", p.Name)
	}
	return nil
}

// roleOf returns the role in the profile that an instance was launched with.
func (d *directory) roleOf(i *instance) (*role, bool) {
	p, ok := lookUp(d.Profiles, path.Base(i.Profile))
	if !ok {
		return nil, false
	}
	return lookUp(d.Roles, p.Role)
}
