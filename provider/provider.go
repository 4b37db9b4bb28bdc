// Package provider connects the engine to AWS. It is the only part of zonedeck
// that imports the AWS SDK, and it turns the SDK's errors into a few kinds.
package provider

import (
	"log/slog"
	"net/http"

	"github.com/zonedeck/zonedeck/internal/cloud"
	"github.com/zonedeck/zonedeck/provider/internal/awsapi"
)

// New returns a connector that finds credentials, regions and endpoints as the AWS
// CLI does. It asks checkIPURL for the caller's public address, and logs each call.
func New(checkIPURL string, log *slog.Logger) cloud.Connector {
	return awsapi.NewConnector(checkIPURL, log)
}

// Through returns a connector that sends every request to transport, and reads
// nothing from the environment or the shared files. It starts in region.
func Through(transport http.RoundTripper, region string, log *slog.Logger) cloud.Connector {
	return awsapi.NewSealedConnector(transport, region, log)
}
