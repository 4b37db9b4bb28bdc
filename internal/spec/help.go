package spec

import (
	"reflect"
	"strings"
)

// Help is what an editor is told of a key beyond its Go type. A key with both
// Values and a Pattern may match either.
type Help struct {
	Text    string
	Values  []string
	Pattern string
}

// HelpFor returns the help for a key of one of this package's structs.
func HelpFor(t reflect.Type, key string) Help {
	name, _, _ := strings.Cut(t.Name(), "[") // every Range has the same help
	if help, ok := softwareHelps[name][key]; ok {
		return help
	}
	return helps[name][key]
}

var helps = map[string]map[string]Help{
	"Environment": {
		"apiVersion": {Text: "The format of this file.", Values: []string{APIVersion}},
		"kind":       {Text: "What this file describes.", Values: []string{Kind}},
		"name":       {Text: "The environment's name. Default: the file's.", Pattern: namePattern},
		"region":     {Text: "The AWS region. Default: AWS_REGION, then the profile's."},
		"ttl":        {Text: "How long the environment lives, such as 8h or 2d. Default: until it is deleted."},
		"tags":       {Text: "Tags for every resource."},
		"placement":  {Text: "Which zones the environment uses."},
		"network":    {Text: "The VPC."},
		"ssh":        {Text: "The key, and the way in."},
		"iam":        {Text: "What the account asks of the roles that zonedeck makes."},
		"pools":      {Text: "Groups of like machines."},
		"software":   {Text: "What to install on the machines."},
	},
	"Placement": {
		"strategy": {
			Text:   "single (default): one zone. cover: a few zones that together offer every pool. all: every zone.",
			Values: plain(strategies),
		},
		"zones":        {Text: "Pinned zones, by name or ID."},
		"count":        {Text: "Under cover, how many zones: 2 or more. Default: 3."},
		"excludeZones": {Text: "Zones never to choose, by name or ID."},
		"regions":      {Text: "Where else it may go, as names or globs such as eu-*. Default: nowhere."},
		"prefer": {
			Text:   "order (default): regions and types as listed. price: the cheapest region, zone and type.",
			Values: plain(preferences),
		},
	},
	"Network": {
		"vpc": {
			Text: "An existing VPC's ID, default, or new. Default: new.", Pattern: vpcForm.pattern.String(),
		},
		"subnets":        {Text: "Existing subnets to choose among. Default: all of the VPC's."},
		"securityGroups": {Text: "Existing security groups, beside zonedeck's own."},
		"cidr":           {Text: "The VPC's IPv4 range, /16 to /28. Default: " + DefaultCIDR + "."},
		"nat": {
			Text:   "How private pools reach out. Default: single if a pool is private, else none.",
			Values: plain(natLayouts),
		},
		"ingress":        {Text: "IPv4 addresses or ranges that may reach SSH. Default: your own address."},
		"ports":          {Text: "TCP ports to open to the same ranges as SSH."},
		"privateSubnets": {Text: "Build private subnets even if no pool is private."},
	},
	"SSH": {
		"keyName":    {Text: "An existing EC2 key pair."},
		"privateKey": {Text: "The path of the private key. With no keyName, its public half is imported."},
		"user":       {Text: "The login name. Default: the one that the OS uses."},
		"via": {
			Text: "public (default), or ssm: through Session Manager, with no port open.", Values: plain(vias),
		},
	},
	"IAM": {
		"permissionsBoundary": {Text: "The name or ARN of the policy that caps each role."},
		"path":                {Text: "The path of each role and instance profile, such as /teams/ml/."},
	},
	"Pool": {
		"name": {
			Text:    "The pool's name. Default: main, or pool-1, pool-2 and so on.",
			Pattern: namePattern,
		},
		"count":                {Text: "How many machines. Default: 1."},
		"instanceTypes":        {Text: "Alternatives, in order of preference."},
		"instanceRequirements": {Text: "What a type must have, with EC2's own field names. Excludes instanceTypes."},
		"where":                {Text: "A filter in place of instanceTypes, such as gpu=1 gpumem>=24. Cheapest first."},
		"maxPricePerHour":      {Text: "The most that one machine may cost, in US dollars an hour."},
		"efa":                  {Text: "Put an EFA on every network card, in a cluster placement group."},
		"launchTemplate":       {Text: "A launch template, which supplies what the pool leaves out."},
		"capacityType":         {Text: "The market to buy in. Default: on-demand.", Values: plain(capacityTypes)},
		"os": {
			Text:    "A public image, or an AMI ID. Default: " + string(DefaultOS) + ".",
			Values:  plain(Systems()),
			Pattern: imageForm.pattern.String(),
		},
		"image": {
			Text:    "An AMI ID. It wins over os, which then gives only the login name.",
			Pattern: imageForm.pattern.String(),
		},
		"architecture": {
			Text:   "Default: from the types or the image, else x86_64.",
			Values: plain(architectures),
		},
		"zones":           {Text: "This pool's pinned zones, by name or ID."},
		"private":         {Text: "Launch in a private subnet, with no public address."},
		"spread":          {Text: "Spread the machines over the pool's zones, rather than keep them in one."},
		"rootVolumeGiB":   {Text: "The size of the root volume."},
		"kmsKey":          {Text: "The root volume's KMS key: an ID, alias or ARN. Default: the account's."},
		"subnets":         {Text: "In an existing VPC, this pool's subnets. Default: the network's."},
		"securityGroups":  {Text: "In an existing VPC, more security groups for this pool."},
		"instanceProfile": {Text: "An existing IAM instance profile."},
		"capacityReservation": {
			Text:    "The ID of a capacity reservation or Capacity Block, which fixes the zone.",
			Pattern: reservationForm.pattern.String(),
		},
		"userData": {Text: "A script or cloud-config, up to 16 KB."},
		"tags":     {Text: "Tags for this pool's machines."},
		"role":     {Text: "Its part in Kubernetes. Default: the first pool leads.", Values: plain(roles)},
		"eks":      {Text: "How the machines join an EKS cluster."},
		"labels":   {Text: "Labels for this pool's Kubernetes nodes."},
	},
	"LaunchTemplate": {
		"name":    {Text: "The template's name. Excludes id."},
		"id":      {Text: "The template's ID. Excludes name.", Pattern: templateIDForm.pattern.String()},
		"version": {Text: "A number in quotes, $Latest or $Default. Default: $Default."},
	},
	"Requirements": {
		"vCpuCount":                 {Text: "The number of vCPUs."},
		"memoryMiB":                 {Text: "Memory, in MiB."},
		"memoryGiBPerVCpu":          {Text: "Memory for each vCPU, in GiB."},
		"cpuManufacturers":          {Text: "Who may have made the processor.", Values: cpuManufacturers},
		"instanceGenerations":       {Text: "Default: both generations.", Values: instanceGenerations},
		"allowedInstanceTypes":      {Text: "Only these types; * is a wildcard. Excludes excludedInstanceTypes."},
		"excludedInstanceTypes":     {Text: "None of these types; * is a wildcard. Excludes allowedInstanceTypes."},
		"bareMetal":                 {Text: "Bare metal types. Default: excluded.", Values: plain(inclusions)},
		"burstablePerformance":      {Text: "Burstable (T) types. Default: excluded.", Values: plain(inclusions)},
		"acceleratorCount":          {Text: "The number of accelerators. A max of 0 bars them."},
		"acceleratorTypes":          {Text: "The kinds of accelerator.", Values: acceleratorTypes},
		"acceleratorManufacturers":  {Text: "Who may have made the accelerator.", Values: acceleratorManufacturers},
		"acceleratorNames":          {Text: "Accelerator models, such as t4 or a10g."},
		"acceleratorTotalMemoryMiB": {Text: "The memory of all accelerators together, in MiB."},
		"localStorage": {
			Text:   "Types with instance storage. Default: included.",
			Values: plain(inclusions),
		},
		"localStorageTypes":          {Text: "The kinds of instance storage.", Values: localStorageTypes},
		"totalLocalStorageGB":        {Text: "Instance storage, in GB."},
		"baselineEbsBandwidthMbps":   {Text: "Baseline bandwidth to EBS, in Mbit/s."},
		"networkBandwidthGbps":       {Text: "Baseline network bandwidth, in Gbit/s."},
		"networkInterfaceCount":      {Text: "How many network interfaces the type can have."},
		"requireEncryptionInTransit": {Text: "Only types that encrypt traffic between instances."},
		"requireHibernateSupport":    {Text: "Only types that can hibernate."},
		"baselinePerformanceFactors": {Text: "Only types at least as fast as a reference."},

		"onDemandMaxPricePercentageOverLowestPrice": {
			Text: "The highest on-demand price, in percent above the cheapest match.",
		},
		"spotMaxPricePercentageOverLowestPrice": {
			Text: "The highest spot price, in percent above the cheapest match.",
		},
		"maxSpotPriceAsPercentageOfOptimalOnDemandPrice": {
			Text: "The highest spot price, in percent of the cheapest match's on-demand price.",
		},
	},
	"Range": {
		"min": {Text: "The least, inclusive."},
		"max": {Text: "The most, inclusive."},
	},
	"PerformanceFactors": {"cpu": {Text: "The processor to match."}},
	"CPUFactor":          {"references": {Text: "The families whose processors are the baseline."}},
	"FamilyReference":    {"instanceFamily": {Text: "An instance family, such as c6i."}},
}
