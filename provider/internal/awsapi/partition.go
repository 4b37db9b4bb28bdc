package awsapi

import (
	"regexp"
	"strings"
)

// partition is a part of AWS with accounts of its own.
type partition int

const (
	commercial partition = iota
	govCloud
	china
	otherPartition // the European Sovereign Cloud, and the secret regions
)

var commercialRegion = regexp.MustCompile(`^[a-z]{2}-[a-z]+-[0-9]+$`)

func (s *session) partition() partition {
	switch {
	case strings.HasPrefix(s.region, "us-gov-"):
		return govCloud
	case strings.HasPrefix(s.region, "cn-"):
		return china
	case commercialRegion.MatchString(s.region):
		return commercial
	}
	return otherPartition
}
