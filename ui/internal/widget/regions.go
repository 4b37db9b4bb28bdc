package widget

import (
	tea "charm.land/bubbletea/v2"

	"github.com/zonedeck/zonedeck/ui/internal/screen"
)

// RefuseRegion says why there is no going to a region that is not enabled.
func RefuseRegion(host screen.Host, region string) tea.Cmd {
	return host.Warn("%s is not enabled for this account. Opt in to it in the AWS console first.", region)
}

// Place says where a region is, or nothing for one that is newer than this program.
func Place(region string) string { return places[region] }

var places = map[string]string{
	"af-south-1": "Cape Town", "ap-east-1": "Hong Kong", "ap-east-2": "Taipei", "ap-northeast-1": "Tokyo",
	"ap-northeast-2": "Seoul", "ap-northeast-3": "Osaka", "ap-south-1": "Mumbai", "ap-south-2": "Hyderabad",
	"ap-southeast-1": "Singapore", "ap-southeast-2": "Sydney", "ap-southeast-3": "Jakarta",
	"ap-southeast-4": "Melbourne", "ap-southeast-5": "Malaysia", "ap-southeast-6": "New Zealand",
	"ap-southeast-7": "Thailand", "ca-central-1": "Canada",
	"ca-west-1": "Calgary", "cn-north-1": "Beijing", "cn-northwest-1": "Ningxia", "eu-central-1": "Frankfurt",
	"eu-central-2": "Zurich", "eu-north-1": "Stockholm", "eu-south-1": "Milan", "eu-south-2": "Spain",
	"eu-west-1": "Ireland", "eu-west-2": "London", "eu-west-3": "Paris", "il-central-1": "Tel Aviv",
	"me-central-1": "UAE", "me-south-1": "Bahrain", "mx-central-1": "Mexico", "sa-east-1": "São Paulo",
	"us-east-1": "N. Virginia", "us-east-2": "Ohio", "us-gov-east-1": "GovCloud East", "us-gov-west-1": "GovCloud West",
	"us-west-1": "N. California", "us-west-2": "Oregon",
}
