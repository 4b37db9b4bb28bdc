package placement

import "testing"

func TestVCPUQuota(t *testing.T) {
	for name, want := range map[string][2]string{
		"m5.large": {"L-1216C47A", "L-34B43A08"}, "t3.micro": {"L-1216C47A", "L-34B43A08"},
		"i4i.large":    {"L-1216C47A", "L-34B43A08"},
		"trn1.2xlarge": {"L-2C3B7624", "L-6B0D517C"}, "inf2.xlarge": {"L-1945791B", "L-B5D1601B"},
		"dl1.24xlarge": {"L-6E869C2A", "L-85EED4F7"},
		"vt1.3xlarge":  {"L-DB2E81BA", "L-3819A6DF"}, "gr6.4xlarge": {"L-DB2E81BA", "L-3819A6DF"},
		"p4d.24xlarge": {"L-417A185B", "L-7212CCBC"}, "p5en.48xlarge": {"L-417A185B", "L-C4BD4855"},
		"p6-b200.48xlarge": {"L-417A185B", ""},
		"hpc7g.4xlarge":    {"L-F7808C92", ""}, "u7i-6tb.112xlarge": {"L-43DA4232", ""},
		"mac2.metal": {}, "q9.large": {},
	} {
		for i, spot := range []bool{false, true} {
			if quota, ok := VCPUQuota(name, spot); quota.Code != want[i] || ok != (want[i] != "") {
				t.Errorf("%s, spot %v: got %q, want %q", name, spot, quota.Code, want[i])
			}
		}
	}
}
