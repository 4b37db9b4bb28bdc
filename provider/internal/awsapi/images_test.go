package awsapi

import (
	"strings"
	"testing"

	"github.com/zonedeck/zonedeck/internal/cloud"
	"github.com/zonedeck/zonedeck/internal/ec2sim"
	"github.com/zonedeck/zonedeck/internal/spec"
)

func TestEverySystemIsFoundBothWays(t *testing.T) {
	want := map[spec.OS]struct{ inName, user, device string }{
		spec.Ubuntu2004:      {"20.04", "ubuntu", "/dev/sda1"},
		spec.Fedora42:        {"Fedora-Cloud", "fedora", "/dev/sda1"},
		spec.Ubuntu2204:      {"22.04", "ubuntu", "/dev/sda1"},
		spec.Ubuntu2404:      {"24.04", "ubuntu", "/dev/sda1"},
		spec.Ubuntu2604:      {"26.04", "ubuntu", "/dev/sda1"},
		spec.AmazonLinux2023: {"al2023", "ec2-user", "/dev/xvda"},
		spec.Debian12:        {"debian-12", "admin", "/dev/xvda"},
		spec.Debian13:        {"debian-13", "admin", "/dev/xvda"},
		spec.Rocky9:          {"Rocky-9", "rocky", "/dev/sda1"},
		spec.GPU:             {"Nvidia Driver GPU AMI (Ubuntu 24.04)", "ubuntu", "/dev/sda1"},
	}
	for _, os := range spec.Systems() {
		for _, arch := range []spec.Architecture{spec.X86, spec.ARM} {
			t.Run(string(os)+" "+string(arch), func(t *testing.T) {
				a := newAccount(ec2sim.Conditions{})
				got := must(a.SystemImage(ctx, os, arch))
				equal(t, strings.Contains(got.Name, want[os].inName), true)
				equal(t, got.Architecture, arch)
				equal(t, got.User, want[os].user)
				equal(t, got.RootDevice, want[os].device)
				equal(t, got.RootGiB >= 5, true)
				searched := len(a.sentLast("DescribeImages", "Owner")) > 0
				equal(t, searched, os == spec.Rocky9 || os == spec.Fedora42)

				byName := newAccount(ec2sim.Conditions{Denied: []string{"GetParameters"}, PageSize: 1})
				equal(t, must(byName.SystemImage(ctx, os, arch)), got)
				equal(t, must(a.Image(ctx, got.ID, "")), got) // the login name is guessed
			})
		}
	}
}

func TestAnImageThatCannotBeSeen(t *testing.T) {
	failsSaying(t, errorOf(newAccount(ec2sim.Conditions{}).Image(ctx, "ami-0123", "")),
		"sees no image ami-0123 in us-west-2")
	failsAs(t, errorOf(newAccount(ec2sim.Conditions{Denied: []string{"DescribeImages"}}).Image(ctx, "ami-0123", "")),
		cloud.Denied)
}

func TestAllowedAMIsIsNamedAsWhatHidesAnImage(t *testing.T) {
	strict := newAccount(ec2sim.Conditions{AllowedImageOwners: []string{"amazon"}})
	must(strict.SystemImage(ctx, spec.AmazonLinux2023, spec.X86))
	for _, os := range []spec.OS{spec.Ubuntu2404, spec.Rocky9} { // by ID from SSM, and by name
		failsSaying(t, errorOf(strict.SystemImage(ctx, os, spec.X86)), "where Allowed AMIs hides")
	}
	strict.sim.Set(func(c *ec2sim.Conditions) { c.Denied = []string{"GetAllowedImagesSettings"} })
	failsSaying(t, errorOf(strict.SystemImage(ctx, spec.Rocky9, spec.X86)), "or the account's Allowed AMIs")
}

func TestAnOwnerIsTrustedOnlyInItsPartition(t *testing.T) {
	for _, tc := range []struct {
		region string
		os     spec.OS
		owner  string
	}{
		{"us-gov-west-1", spec.Ubuntu2404, "513442679011"},
		{"cn-north-1", spec.Ubuntu2404, "837727238323"},
		{"eusc-de-east-1", spec.AmazonLinux2023, "amazon"},
		{"eusc-de-east-1", spec.Ubuntu2404, ""},
		{"us-gov-west-1", spec.Debian12, ""},
		{"cn-north-1", spec.Rocky9, ""},
	} {
		sim := ec2sim.New(ec2sim.Conditions{})
		a := account{through(sim, tc.region), sim}
		if _, err := a.SystemImage(ctx, tc.os, spec.X86); tc.owner == "" {
			failsSaying(t, err, "does not know who publishes")
			equal(t, len(a.sent("DescribeImages")), 0)
		} else {
			equal(t, a.sentLast("DescribeImages", "Owner"), map[string]string{"Owner.1": tc.owner})
		}
	}
}
