package awsapi

import (
	"testing"

	"github.com/zonedeck/zonedeck/internal/ec2sim"
	"github.com/zonedeck/zonedeck/internal/prompt"
)

func TestOnlyAProfileWithMFANeedsACode(t *testing.T) {
	sharedFile(t, credentialsFile, keysFor("default", "SOURCE"))
	sharedFile(t, configFile, mfaProfile)
	serveRole(t, ec2sim.Conditions{})
	attended := prompt.With(ctx, &typist{codes: []string{goodCode}})
	for profile, needs := range map[string]bool{"role": true, "default": false} {
		equal(t, must(NewConnector("", nil).Connect(attended, profile, testRegion)).NeedsCode(), needs)
	}
}
