package spec

import (
	"reflect"
	"strings"
)

// help is what the schema says of a key beyond its Go type. A key with both
// values and a pattern may match either.
type help struct {
	text    string
	values  []string
	pattern string
}

func helpFor(t reflect.Type, key string) help {
	name, _, _ := strings.Cut(t.Name(), "[") // every Range has the same help
	return helps[name][key]
}

var helps = map[string]map[string]help{
	"Environment": {
		"apiVersion": {text: "The format of this file.", values: []string{APIVersion}},
		"kind":       {text: "What this file describes.", values: []string{Kind}},
		"name":       {text: "The environment's name. Default: the file's.", pattern: namePattern},
		"region":     {text: "The AWS region. Default: AWS_REGION, then the profile's."},
		"ttl":        {text: "How long the environment lives, such as 8h or 2d. Default: until it is deleted."},
		"tags":       {text: "Tags for every resource."},
		"placement":  {text: "Which zones the environment uses."},
		"network":    {text: "The VPC."},
		"ssh":        {text: "Your own key. Default: a new key for this environment."},
		"pools":      {text: "Groups of like machines."},
	},
	"Placement": {
		"strategy":     {text: "single (default): one zone. cover: a few zones that together offer every pool. all: every zone.", values: plain(strategies)},
		"zones":        {text: "Pinned zones, by name or ID."},
		"count":        {text: "Under cover, how many zones: 2 or more. Default: 3."},
		"excludeZones": {text: "Zones never to choose, by name or ID."},
	},
	"Network": {
		"cidr":           {text: "The VPC's IPv4 range, /16 to /28. Default: " + DefaultCIDR + "."},
		"nat":            {text: "How private pools reach out. Default: single if a pool is private, else none.", values: plain(natLayouts)},
		"ingress":        {text: "IPv4 addresses or ranges that may reach SSH. Default: your own address."},
		"privateSubnets": {text: "Build private subnets even if no pool is private."},
	},
	"SSH": {
		"keyName":    {text: "An existing EC2 key pair."},
		"privateKey": {text: "The path of the private key. With no keyName, its public half is imported."},
		"user":       {text: "The login name. Default: the one that the OS uses."},
	},
	"Pool": {
		"name":                 {text: "The pool's name. Default: main, or pool-1, pool-2 and so on.", pattern: namePattern},
		"count":                {text: "How many machines. Default: 1."},
		"instanceTypes":        {text: "Alternatives, in order of preference."},
		"instanceRequirements": {text: "What a type must have, with EC2's own field names. Excludes instanceTypes."},
		"launchTemplate":       {text: "A launch template, which supplies what the pool leaves out."},
		"capacityType":         {text: "The market to buy in. Default: on-demand.", values: plain(capacityTypes)},
		"os":                   {text: "A public image, or an AMI ID. Default: " + string(DefaultOS) + ".", values: plain(Systems()), pattern: imageForm.pattern.String()},
		"image":                {text: "An AMI ID. It wins over os, which then gives only the login name.", pattern: imageForm.pattern.String()},
		"architecture":         {text: "Default: from the types or the image, else x86_64.", values: plain(architectures)},
		"zones":                {text: "This pool's pinned zones, by name or ID."},
		"private":              {text: "Launch in a private subnet, with no public address."},
		"spread":               {text: "Spread the machines over the pool's zones, rather than keep them in one."},
		"rootVolumeGiB":        {text: "The size of the root volume."},
		"instanceProfile":      {text: "An existing IAM instance profile."},
		"capacityReservation":  {text: "The ID of a capacity reservation or Capacity Block, which fixes the zone.", pattern: reservationForm.pattern.String()},
		"userData":             {text: "A script or cloud-config, up to 16 KB."},
		"tags":                 {text: "Tags for this pool's machines."},
	},
	"LaunchTemplate": {
		"name":    {text: "The template's name. Excludes id."},
		"id":      {text: "The template's ID. Excludes name.", pattern: templateIDForm.pattern.String()},
		"version": {text: "A number in quotes, $Latest or $Default. Default: $Default."},
	},
	"Requirements": {
		"vCpuCount":                  {text: "The number of vCPUs."},
		"memoryMiB":                  {text: "Memory, in MiB."},
		"memoryGiBPerVCpu":           {text: "Memory for each vCPU, in GiB."},
		"cpuManufacturers":           {text: "Who may have made the processor.", values: cpuManufacturers},
		"instanceGenerations":        {text: "Default: both generations.", values: instanceGenerations},
		"allowedInstanceTypes":       {text: "Only these types; * is a wildcard. Excludes excludedInstanceTypes."},
		"excludedInstanceTypes":      {text: "None of these types; * is a wildcard. Excludes allowedInstanceTypes."},
		"bareMetal":                  {text: "Bare metal types. Default: excluded.", values: plain(inclusions)},
		"burstablePerformance":       {text: "Burstable (T) types. Default: excluded.", values: plain(inclusions)},
		"acceleratorCount":           {text: "The number of accelerators. A max of 0 bars them."},
		"acceleratorTypes":           {text: "The kinds of accelerator.", values: acceleratorTypes},
		"acceleratorManufacturers":   {text: "Who may have made the accelerator.", values: acceleratorManufacturers},
		"acceleratorNames":           {text: "Accelerator models, such as t4 or a10g."},
		"acceleratorTotalMemoryMiB":  {text: "The memory of all accelerators together, in MiB."},
		"localStorage":               {text: "Types with instance storage. Default: included.", values: plain(inclusions)},
		"localStorageTypes":          {text: "The kinds of instance storage.", values: localStorageTypes},
		"totalLocalStorageGB":        {text: "Instance storage, in GB."},
		"baselineEbsBandwidthMbps":   {text: "Baseline bandwidth to EBS, in Mbit/s."},
		"networkBandwidthGbps":       {text: "Baseline network bandwidth, in Gbit/s."},
		"networkInterfaceCount":      {text: "How many network interfaces the type can have."},
		"requireEncryptionInTransit": {text: "Only types that encrypt traffic between instances."},
		"requireHibernateSupport":    {text: "Only types that can hibernate."},
		"baselinePerformanceFactors": {text: "Only types at least as fast as a reference."},

		"onDemandMaxPricePercentageOverLowestPrice":      {text: "The highest on-demand price, in percent above the cheapest match."},
		"spotMaxPricePercentageOverLowestPrice":          {text: "The highest spot price, in percent above the cheapest match."},
		"maxSpotPriceAsPercentageOfOptimalOnDemandPrice": {text: "The highest spot price, in percent of the cheapest match's on-demand price."},
	},
	"Range": {
		"min": {text: "The least, inclusive."},
		"max": {text: "The most, inclusive."},
	},
	"PerformanceFactors": {"cpu": {text: "The processor to match."}},
	"CPUFactor":          {"references": {text: "The families whose processors are the baseline."}},
	"FamilyReference":    {"instanceFamily": {text: "An instance family, such as c6i."}},
}
