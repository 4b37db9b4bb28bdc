package ec2sim

import (
	"cmp"
	"encoding/base64"
	"regexp"
	"slices"

	"github.com/zonedeck/zonedeck/internal/ec2sim/internal/catalog"
)

const (
	maxUserData  = 16 << 10
	maxVolumeGiB = 64 << 10
)

// metadataTagKey is what a tag key must look like to be served as instance metadata.
var metadataTagKey = regexp.MustCompile(`^[0-9a-zA-Z+=,.@_:-]+$`)

func parseLaunch(r *request, p params) (*launch, error) {
	l := &launch{}
	// Each step may rely on the ones before it.
	for _, read := range []func(*request, params) error{
		l.readMachine, l.readAccess, l.readDisks, l.readPurchase, l.readTags, l.readMetadata, l.readNetwork,
		l.checkPlacement, l.readInterfaces, l.readPlacementGroup, l.checkSpot,
	} {
		if err := read(r, p); err != nil {
			return nil, err
		}
	}
	return l, nil
}

func (l *launch) readMachine(r *request, p params) (err error) {
	if p.has("InstanceRequirements") {
		return invalidCombination("RunInstances cannot use a launch template that specifies InstanceRequirements.")
	}
	name := cmp.Or(p.text("InstanceType"), "m1.small")
	l.instanceType = catalog.Type(name)
	if l.instanceType == nil {
		return invalidValue("Invalid value '%s' for InstanceType.", name)
	}
	if err := p.require("ImageId"); err != nil {
		return err
	}
	l.image, err = r.findImage(p.text("ImageId"))
	if err != nil {
		return err
	}
	if !l.instanceType.Runs(l.image.Architecture) {
		return invalidValue("The architecture '%s' of the specified instance type does not match the architecture "+
			"'%s' of the specified AMI.",
			l.instanceType.ProcessorInfo.SupportedArchitectures[0], l.image.Architecture)
	}
	if p.has("CreditSpecification") && !l.instanceType.BurstablePerformanceSupported {
		return refuse("InstanceCreditSpecification.NotSupported",
			"The %s instance type does not support T2 Unlimited.", name)
	}
	l.protection = protection{Termination: p.flag("DisableApiTermination"), Stop: p.flag("DisableApiStop")}
	return checkUserData(p.text("UserData"))
}

func checkUserData(encoded string) error {
	data, err := base64.StdEncoding.DecodeString(encoded)
	if err != nil {
		return invalidValue("Invalid BASE64 encoding of user data.")
	}
	if len(data) > maxUserData {
		return invalidValue("User data is limited to %d bytes", maxUserData)
	}
	return nil
}

func (l *launch) readAccess(r *request, p params) error {
	l.profile = p.text("IamInstanceProfile.Arn")
	if name := p.text("IamInstanceProfile.Name"); name != "" {
		l.profile = "arn:aws:iam::" + r.Account + ":instance-profile/" + name
	}
	if err := r.checkProfile(l.profile); err != nil {
		return err
	}
	l.key = p.text("KeyName")
	if l.key == "" {
		return nil
	}
	return r.checkKeyName(l.key)
}

func (l *launch) rootDisk() disk {
	return disk{Device: l.image.RootDevice, GiB: l.image.RootGiB, Type: "gp3"}
}

// readDisks lets a later mapping for a device amend an earlier one: the image's
// comes first, then the template's, then the call's.
func (l *launch) readDisks(_ *request, p params) error {
	l.disks = []disk{l.rootDisk()}
	for _, mapping := range p.list("BlockDeviceMapping") {
		if err := mapping.require("DeviceName"); err != nil {
			return err
		}
		if !mapping.has("Ebs") {
			continue
		}
		device, ebs := mapping.text("DeviceName"), mapping.at("Ebs")
		n := slices.IndexFunc(l.disks, func(d disk) bool { return d.Device == device })
		if n < 0 {
			n = len(l.disks)
			l.disks = append(l.disks, disk{Device: device, Type: "gp2"})
		}
		if snapshot := ebs.text("SnapshotId"); n == 0 && snapshot != "" && snapshot != rootSnapshot(l.image) {
			return refuse("InvalidBlockDeviceMapping", "snapshotId cannot be modified on root device")
		}
		d := &l.disks[n]
		d.GiB = ebs.numberOr("VolumeSize", d.GiB)
		d.Type = cmp.Or(ebs.text("VolumeType"), d.Type)
		d.Encrypted = ebs.flagOr("Encrypted", d.Encrypted)
		d.Outlives = !ebs.flagOr("DeleteOnTermination", !d.Outlives)
	}
	if root := l.disks[0]; root.GiB < l.image.RootGiB {
		return refuse("InvalidBlockDeviceMapping",
			"Volume of size %dGB is smaller than snapshot, expect size >= %dGB", root.GiB, l.image.RootGiB)
	}
	for _, d := range l.disks {
		if d.GiB < 1 || d.GiB > maxVolumeGiB {
			return refuse("InvalidBlockDeviceMapping",
				"The volume at %s must have a size from 1 to %d GiB", d.Device, maxVolumeGiB)
		}
	}
	return nil
}

func (l *launch) readPurchase(_ *request, p params) error {
	l.purchase = purchase{
		Market:     p.text("InstanceMarketOptions.MarketType"),
		Target:     p.text("CapacityReservationSpecification.CapacityReservationTarget.CapacityReservationId"),
		Preference: p.text("CapacityReservationSpecification.CapacityReservationPreference"),
	}
	switch market, target := l.purchase.Market, l.purchase.Target; {
	case !slices.Contains([]string{"", marketSpot, marketBlock, marketInterruptible}, market):
		return invalidValue("Invalid value '%s' for MarketType.", market)
	case market == marketSpot && target != "":
		return invalidCombination("Spot Instances cannot target a Capacity Reservation.")
	case market == marketSpot && p.flag("HibernationOptions.Configured") &&
		p.text("InstanceMarketOptions.SpotOptions.InstanceInterruptionBehavior") == "terminate":
		return invalidCombination(
			"A Spot Instance that is configured for hibernation cannot terminate on interruption.")
	case market == marketSpot && !l.instanceType.SoldAs(marketSpot):
		return refuse("Unsupported",
			"The instance type %s is not supported for Spot Instances.", l.instanceType.InstanceType)
	case (market == marketBlock || market == marketInterruptible) && target == "":
		return invalidCombination("The market type %s needs a target Capacity Reservation.", market)
	}
	return nil
}

func (l *launch) readTags(_ *request, p params) (err error) {
	created := []*kind{kindFor[*instance](), kindFor[*volume](), kindFor[*networkInterface]()}
	if l.purchase.Market == marketSpot {
		created = append(created, kindFor[*spotRequest]())
	}
	l.tags, err = parseTagSpecifications(p.list("TagSpecification"), created...)
	return err
}

func (l *launch) readMetadata(_ *request, p params) error {
	options := p.at("MetadataOptions")
	l.metadata = metadataOptions{
		Tokens:   cmp.Or(options.text("HttpTokens"), "optional"),
		HopLimit: options.numberOr("HttpPutResponseHopLimit", 1),
		Tags:     cmp.Or(options.text("InstanceMetadataTags"), "disabled"),
	}
	if l.metadata.HopLimit < 1 || l.metadata.HopLimit > 64 {
		return invalidValue("HttpPutResponseHopLimit must be from 1 to 64")
	}
	if l.metadata.Tags != "enabled" {
		return nil
	}
	for _, key := range l.tags[kindFor[*instance]()].keys() {
		if !metadataTagKey.MatchString(key) || key == "." || key == ".." || key == "_index" {
			return invalidValue("'%s' is not a valid tag key. Tag keys must match pattern "+
				"([0-9a-zA-Z\\-_+=,.@:]{1,255}), and must not be a reserved name ('.', '..', '_index')", key)
		}
	}
	return nil
}

func (l *launch) readNetwork(r *request, p params) (err error) {
	groups := p.texts("SecurityGroupId")
	switch nics := p.list("NetworkInterface"); {
	case len(nics) > 0:
		if p.has("SecurityGroupId") || p.has("SecurityGroup") {
			return invalidCombination(
				"Network interfaces and an instance-level security groups may not be specified on the same request")
		}
		if p.has("SubnetId") {
			return invalidCombination(
				"Network interfaces and an instance-level subnet ID may not be specified on the same request")
		}
		if !nics[0].has("DeviceIndex") || nics[0].number("DeviceIndex") != 0 {
			return invalidValue("The primary network interface needs a device index of 0.")
		}
		groups = nics[0].texts("SecurityGroupId")
		l.public = nics[0].flag("AssociatePublicIpAddress")
		l.interfaceOutlives = !nics[0].flagOr("DeleteOnTermination", true)
	case p.has("SecurityGroup"):
		return invalidCombination("The parameter groupName cannot be used with the parameter subnet")
	}

	id := launchSubnetID(p)
	if id == "" {
		return refuse("VPCIdNotSpecified", "No default VPC for this user")
	}
	l.subnet, err = find[*subnet](r, id)
	if err != nil {
		return err
	}
	l.groups, err = r.groupsFor(l.subnet, groups)
	return err
}

func (l *launch) checkPlacement(r *request, p params) error {
	if p.text("Placement.GroupId") != "" && p.text("Placement.GroupName") != "" {
		return invalidCombination("Specify the placement group's ID or its name, but not both.")
	}
	zone := l.subnet.Zone
	if asked := p.text("Placement.AvailabilityZone"); asked != "" && asked != zone {
		return invalidValue(
			"Value (%s) for parameter availabilityZone is invalid. Subnet '%s' is in the availability zone %s",
			asked, l.subnet.ID, zone)
	}
	if !r.region.Zone(zone).Offers(l.instanceType) {
		return refuse("Unsupported",
			"Your requested instance type (%s) is not supported in your requested Availability Zone (%s).",
			l.instanceType.InstanceType, zone)
	}
	return nil
}
