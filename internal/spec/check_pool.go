package spec

import (
	"cmp"
	"fmt"
	"maps"
	"strings"
	"unicode/utf8"
)

const (
	maxPools         = 100
	maxMachines      = 1000
	maxUserDataBytes = 16 << 10
	maxRootVolumeGiB = 64 << 10
)

var (
	capacityTypes = []CapacityType{OnDemand, Spot}
	architectures = []Architecture{X86, ARM}

	// Other tools' spellings of our values.
	capacityTypeSynonyms = map[string]CapacityType{"ondemand": OnDemand, "on_demand": OnDemand, "on demand": OnDemand}
	architectureSynonyms = map[string]Architecture{"amd64": X86, "x86-64": X86, "aarch64": ARM}
)

func (c *checker) pools(pools []Pool, sharedTags map[string]string) []Pool {
	if len(pools) == 0 {
		c.fail("pools", "there are no pools", "add one, such as pools: [{instanceTypes: [m5.large]}]")
	}
	if len(pools) > maxPools {
		c.report("pools", tooManyPools(len(pools)))
		return nil
	}
	checked := make([]Pool, len(pools))
	names := map[string]bool{}
	machines := 0
	for i, p := range pools {
		at := poolPath(i)
		p = c.pool(at, p)
		// ssh does not tell host names apart by letter case.
		if p.Name != "" && names[fold(p.Name)] {
			c.fail(at.key("name"), "duplicate pool name "+quote(p.Name), "give each pool its own")
		}
		names[fold(p.Name)] = true
		if p.Count > maxMachines-machines {
			c.fail(at.key("count"), fmt.Sprintf("%d takes the environment over the limit of 1,000 machines", p.Count), "lower the count, or split the environment")
		}
		machines += p.Count
		if n := len(mergeTags(sharedTags, p.Tags)); n > maxTags {
			c.fail(at.key("tags"), fmt.Sprintf("%d tags, with the environment's, are too many", n), fmt.Sprintf("keep to %d", maxTags))
		}
		checked[i] = p
	}
	namePools(checked)
	return checked
}

func tooManyPools(n int) *Error {
	return &Error{Cause: fmt.Sprintf("%d pools are over the limit of %d", n, maxPools), Advice: "split the environment"}
}

func mergeTags(shared, own map[string]string) map[string]string {
	merged := map[string]string{}
	maps.Copy(merged, shared)
	maps.Copy(merged, own)
	return merged
}

func (c *checker) pool(at path, p Pool) Pool {
	p.Name = c.name(at.key("name"), p.Name)
	c.report(at.key("count"), negative(p.Count))
	p.InstanceTypes = c.words(at.key("instanceTypes"), p.InstanceTypes, typeForm)
	p.InstanceRequirements = c.requirements(at.key("instanceRequirements"), p.InstanceRequirements)
	p.LaunchTemplate = c.launchTemplate(at.key("launchTemplate"), p.LaunchTemplate)
	p.CapacityType = oneOf(c, at.key("capacityType"), cmp.Or(capacityTypeSynonyms[fold(string(p.CapacityType))], p.CapacityType), capacityTypes)
	p.OS, p.Image = c.system(at, p.OS, p.Image)
	p.Architecture = oneOf(c, at.key("architecture"), cmp.Or(architectureSynonyms[fold(string(p.Architecture))], p.Architecture), architectures)
	p.Zones = c.words(at.key("zones"), p.Zones, zoneForm)
	p.InstanceProfile = c.text(at.key("instanceProfile"), p.InstanceProfile, 2048)
	p.CapacityReservation = c.word(at.key("capacityReservation"), p.CapacityReservation, reservationForm)
	p.Tags = c.tags(at.key("tags"), p.Tags)

	switch {
	case p.InstanceTypes == nil && p.InstanceRequirements == nil && p.LaunchTemplate == nil:
		c.fail(at, "the pool does not say what to launch", "give it instanceTypes, instanceRequirements or launchTemplate, or pass --type")
	case p.InstanceTypes != nil && p.InstanceRequirements != nil:
		c.fail(at.key("instanceRequirements"), "instanceTypes and instanceRequirements exclude each other", "keep one; allowedInstanceTypes can narrow the requirements")
	case p.CapacityType == Spot && p.CapacityReservation != "":
		c.fail(at.key("capacityReservation"), "spot machines cannot use a capacity reservation", "drop the reservation, or use on-demand")
	case p.RootVolumeGiB < 0 || p.RootVolumeGiB > maxRootVolumeGiB:
		c.fail(at.key("rootVolumeGiB"), fmt.Sprintf("%d GiB is out of range", p.RootVolumeGiB), fmt.Sprintf("use 1 to %d", maxRootVolumeGiB))
	case !utf8.ValidString(p.UserData):
		c.fail(at.key("userData"), "it is not UTF-8 text", "give a script or a cloud-config")
	case len(p.UserData) > maxUserDataBytes:
		c.fail(at.key("userData"), fmt.Sprintf("%d bytes are over EC2's limit of 16 KB", len(p.UserData)), "have a short script fetch the rest")
	}
	return p
}

func isImageID(text string) bool { return strings.HasPrefix(fold(text), "ami-") }

// system checks os and image, and moves an AMI ID from the one to the other.
func (c *checker) system(at path, os OS, image string) (OS, string) {
	image = c.word(at.key("image"), image, imageForm)
	if !isImageID(string(os)) {
		return oneOf(c, at.key("os"), os, Systems()), image
	}
	id := c.word(at.key("os"), string(os), imageForm)
	if image != "" && image != id {
		c.fail(at.key("os"), "os and image name different AMIs", "keep one")
	}
	return "", id
}

func (c *checker) launchTemplate(at path, t *LaunchTemplate) *LaunchTemplate {
	if t == nil {
		return nil
	}
	checked := &LaunchTemplate{
		Name:    c.text(at.key("name"), t.Name, 128),
		ID:      c.word(at.key("id"), t.ID, templateIDForm),
		Version: c.word(at.key("version"), t.Version, versionForm),
	}
	switch strings.TrimPrefix(checked.Version, "$") {
	case "latest":
		checked.Version = "$Latest"
	case "default":
		checked.Version = "$Default"
	}
	if (checked.Name == "") == (checked.ID == "") {
		c.fail(at, "a launch template needs either a name or an id", "give exactly one")
	}
	return checked
}
