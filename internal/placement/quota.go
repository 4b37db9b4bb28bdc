package placement

import "strings"

// Quota is one of the account's limits, as Service Quotas knows it.
type Quota struct {
	Service, Code, Name string
	// Class is a vCPU quota's name in a few words.
	Class string
}

// VPCQuota limits the VPCs in a region.
var VPCQuota = Quota{Service: "vpc", Code: "L-F678F1CE", Name: "VPCs per Region"}

// AddressQuota limits the Elastic IPs in a region.
var AddressQuota = Quota{Service: "ec2", Code: "L-0263D0A3", Name: "EC2-VPC Elastic IPs"}

type quotaClass struct {
	prefixes       []string
	label          string
	onDemand, spot string
}

// spotOfP splits the P family, as AWS does for spot alone. A newer one's quota is not known.
var spotOfP = []quotaClass{
	{[]string{"p2", "p3", "p4"}, "P4, P3 and P2", "", "L-7212CCBC"},
	{[]string{"p5"}, "P5", "", "L-C4BD4855"},
}

// quotaClasses is searched in order, so longer prefixes come before the letter that they start with.
var quotaClasses = []quotaClass{
	{prefixes: []string{"mac"}},
	{[]string{"hpc"}, "HPC", "L-F7808C92", ""},
	{[]string{"dl"}, "DL", "L-6E869C2A", "L-85EED4F7"},
	{[]string{"trn"}, "Trn", "L-2C3B7624", "L-6B0D517C"},
	{[]string{"inf"}, "Inf", "L-1945791B", "L-B5D1601B"},
	{[]string{"g", "vt"}, "G and VT", "L-DB2E81BA", "L-3819A6DF"},
	{[]string{"p"}, "P", "L-417A185B", ""},
	{[]string{"f"}, "F", "L-74FC7D96", "L-88CF9481"},
	{[]string{"x"}, "X", "L-7295265B", "L-E3A00192"},
	{[]string{"u"}, "High Memory", "L-43DA4232", ""},
	{strings.Split("acdhimrtz", ""), "Standard (A, C, D, H, I, M, R, T, Z)", "L-1216C47A", "L-34B43A08"},
}

// VCPUQuota returns the quota that a type's vCPUs count against, if it has one.
func VCPUQuota(instanceType string, spot bool) (Quota, bool) {
	classes := quotaClasses
	if spot && strings.HasPrefix(instanceType, "p") {
		classes = spotOfP
	}
	for _, class := range classes {
		for _, prefix := range class.prefixes {
			if !strings.HasPrefix(instanceType, prefix) {
				continue
			}
			short, _, _ := strings.Cut(class.label, " (")
			if spot {
				name := "All " + class.label + " Spot Instance Requests"
				return Quota{"ec2", class.spot, name, short + " spot"}, class.spot != ""
			}
			name := "Running On-Demand " + class.label + " instances"
			return Quota{"ec2", class.onDemand, name, short + " on-demand"}, class.onDemand != ""
		}
	}
	return Quota{}, false
}
