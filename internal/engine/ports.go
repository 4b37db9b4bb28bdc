package engine

import (
	"github.com/zonedeck/zonedeck/internal/cloud"
)

// Cloud is one region, seen through one set of credentials.
type Cloud = cloud.Cloud
