package ec2sim

import (
	"slices"
	"strings"
)

const (
	quotaVPCs               = "L-F678F1CE"
	quotaInternetGateways   = "L-A4707A72"
	quotaNATGatewaysPerZone = "L-FE5A380F"
	quotaAddresses          = "L-0263D0A3"
	quotaOnDemandP          = "L-417A185B"
	quotaSpotP              = "L-7212CCBC"
	quotaSpotP5             = "L-C4BD4855"

	defaultCountQuota = 100
	defaultVCPUQuota  = 10_000
)

type quota struct {
	service, name string
	byDefault     float64
}

var countQuotas = map[string]quota{
	quotaVPCs:               {"vpc", "VPCs per Region", defaultCountQuota},
	quotaInternetGateways:   {"vpc", "Internet gateways per Region", defaultCountQuota},
	quotaNATGatewaysPerZone: {"vpc", "NAT gateways per Availability Zone", defaultCountQuota},
	quotaAddresses:          {"ec2", "EC2-VPC Elastic IPs", defaultCountQuota},
}

// vCPUClasses is searched in order, so a longer prefix comes before its first letter.
var vCPUClasses = []struct {
	name           string
	prefixes       []string
	onDemand, spot string
}{
	{"Mac", []string{"mac"}, "", ""},
	{"HPC", []string{"hpc"}, "L-F7808C92", ""},
	{"DL", []string{"dl"}, "L-6E869C2A", "L-85EED4F7"},
	{"Trn", []string{"trn"}, "L-2C3B7624", "L-6B0D517C"},
	{"Inf", []string{"inf"}, "L-1945791B", "L-B5D1601B"},
	{"G and VT", []string{"g", "vt"}, "L-DB2E81BA", "L-3819A6DF"},
	{"P", []string{"p6"}, quotaOnDemandP, ""}, // the first of the three names the on-demand quota that they share
	{"P5", []string{"p5"}, quotaOnDemandP, quotaSpotP5},
	{"P4, P3 and P2", []string{"p"}, quotaOnDemandP, quotaSpotP},
	{"F", []string{"f"}, "L-74FC7D96", "L-88CF9481"},
	{"X", []string{"x"}, "L-7295265B", "L-E3A00192"},
	{"High Memory", []string{"u"}, "L-43DA4232", ""},
	{"Standard (A, C, D, H, I, M, R, T, Z)", strings.Fields("a c d h i m r t z"), "L-1216C47A", "L-34B43A08"},
}

// vCPUQuota returns the code of the quota that an instance counts against, or "" for none.
func vCPUQuota(instanceType, market string) string {
	for _, class := range vCPUClasses {
		starts := func(prefix string) bool { return strings.HasPrefix(instanceType, prefix) }
		if !slices.ContainsFunc(class.prefixes, starts) {
			continue
		}
		switch market {
		case marketBlock:
			return ""
		case marketSpot:
			return class.spot
		}
		return class.onDemand
	}
	return ""
}

// quotaByCode returns the zero quota for an unknown code.
func quotaByCode(code string) quota {
	for _, class := range vCPUClasses {
		switch code {
		case class.onDemand:
			return quota{"ec2", "Running On-Demand " + class.name + " instances", defaultVCPUQuota}
		case class.spot:
			return quota{"ec2", "All " + class.name + " Spot Instance Requests", defaultVCPUQuota}
		}
	}
	return countQuotas[code]
}

func (r *request) limit(code string) float64 {
	if limit, ok := r.conditions.Quotas[code]; ok {
		return limit
	}
	return quotaByCode(code).byDefault
}

func (r *request) exceeds(code string, use int) bool { return float64(use) > r.limit(code) }

func (r *request) vCPUQuotaError(code, market string) error {
	if market == marketSpot {
		return refuse("MaxSpotInstanceCountExceeded", "Max spot instance count exceeded")
	}
	return refuse("VcpuLimitExceeded",
		"You have requested more vCPU capacity than your current vCPU limit of %g allows for the instance bucket "+
			"that the specified instance type belongs to.",
		r.limit(code))
}

func getServiceQuota(r *request) (doc, error) {
	service, code := r.text("ServiceCode"), r.text("QuotaCode")
	q := quotaByCode(code)
	if code == "" || q == (quota{}) || q.service != service {
		return nil, refuse("NoSuchResourceException",
			"The request failed because the specified service quota does not exist.")
	}
	return doc{"Quota": doc{
		"ServiceCode": service,
		"QuotaCode":   code,
		"QuotaName":   q.name,
		"Value":       r.limit(code),
		"Unit":        "None",
		"Adjustable":  true,
	}}, nil
}
