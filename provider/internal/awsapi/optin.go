package awsapi

import (
	"context"
	"fmt"
	"regexp"
	"slices"

	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"github.com/zonedeck/zonedeck/internal/cloud"
	"github.com/zonedeck/zonedeck/internal/wait"
)

// alwaysEnabled matches the regions from before March 2019, which need no opting in.
var alwaysEnabled = regexp.MustCompile(`^(us-(east|west)-[12]|ca-central-1|sa-east-1|` +
	`eu-(west-[123]|central-1|north-1)|ap-(south-1|northeast-[123]|southeast-[12]))$`)

const (
	notOptedIn = "not-opted-in"
	// witnessRegion is asked about the others.
	witnessRegion = "us-east-1"
)

// blameRegion tells a region that is not enabled from bad keys, to which it gives the same answer.
func (s *session) blameRegion(ctx context.Context, failure *cloud.Error, code string) *cloud.Error {
	if !slices.Contains(unrecognized, code) || s.partition() != commercial || alwaysEnabled.MatchString(s.region) {
		return failure
	}
	ctx, cancel := context.WithTimeout(ctx, wait.OptionalLimit)
	defer cancel()
	in := &ec2.DescribeRegionsInput{AllRegions: new(true)}
	out, err := s.ec2.DescribeRegions(ctx, in, func(o *ec2.Options) { o.Region = witnessRegion })
	disabled := func(r types.Region) bool { return line(r.RegionName) == s.region && line(r.OptInStatus) == notOptedIn }
	enable := "aws account enable-region --region-name " + s.region
	switch {
	case err != nil:
		failure.Advice = fmt.Sprintf("Either the credentials are no good, or the account has not enabled %s: %s",
			s.region, enable)
	case slices.ContainsFunc(out.Regions, disabled):
		failure.Kind = cloud.Other
		failure.Message = s.region + " is not enabled for this account"
		failure.Advice = "Choose another region, or enable this one, which takes some minutes: " + enable
	default:
		failure.Advice = fmt.Sprintf("These credentials work in %s. A region such as %s refuses session tokens "+
			"from the global STS endpoint; get one from a regional endpoint.", witnessRegion, s.region)
	}
	return failure
}
