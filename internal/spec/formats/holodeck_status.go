package formats

import (
	"slices"
	"strings"

	"github.com/zonedeck/zonedeck/internal/yamldoc"
)

// HolodeckStatus is where an environment runs. Any part may be unknown.
type HolodeckStatus struct {
	Region                              string
	VPC, InternetGateway, SecurityGroup string
	Instance, PublicIP                  string // of the machine to log in to
}

// Marshal writes the status section, to follow a file in Holodeck's format.
func (s HolodeckStatus) Marshal() ([]byte, error) {
	type property struct {
		Name  string `json:"name"`
		Value string `json:"value"`
	}
	var file struct {
		Status struct {
			Properties []property `json:"properties"`
		} `json:"status"`
	}
	file.Status.Properties = slices.DeleteFunc([]property{
		{"vpc-id", s.VPC},
		{"internet-gateway-id", s.InternetGateway},
		{"security-group-id", s.SecurityGroup},
		{"instance-id", s.Instance},
		{"public-dns-name", s.publicName()},
	}, func(p property) bool { return p.Value == "" })
	return yamldoc.Encode(file)
}

// publicName follows EC2, which makes a machine's public name from its address and region.
func (s HolodeckStatus) publicName() string {
	host := "ec2-" + strings.ReplaceAll(s.PublicIP, ".", "-")
	switch {
	case s.PublicIP == "":
		return ""
	case s.Region == "us-east-1":
		return host + ".compute-1.amazonaws.com"
	case strings.HasPrefix(s.Region, "cn-"):
		return host + "." + s.Region + ".compute.amazonaws.com.cn"
	}
	return host + "." + s.Region + ".compute.amazonaws.com"
}
