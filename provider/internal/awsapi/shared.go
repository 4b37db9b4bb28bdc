package awsapi

import (
	"cmp"
	"context"
	"net/http"
	"os"
	"regexp"
	"slices"

	"github.com/aws/aws-sdk-go-v2/aws"
	awshttp "github.com/aws/aws-sdk-go-v2/aws/transport/http"
	"github.com/aws/aws-sdk-go-v2/config"
	"github.com/aws/aws-sdk-go-v2/credentials/stscreds"
	"github.com/aws/aws-sdk-go-v2/service/sts"
	"github.com/aws/smithy-go/logging"
	"github.com/aws/smithy-go/middleware"

	"github.com/zonedeck/zonedeck/internal/prompt"
	"github.com/zonedeck/zonedeck/internal/text"
)

// loadShared reads the environment and the shared files, as the AWS CLI does.
func (a *answers) loadShared(ctx context.Context, profile, region string) (aws.Config, error) {
	// Sharded lookups use more connections than the SDK keeps by default, and each new one costs a handshake.
	client := awshttp.NewBuildableClient().WithTransportOptions(func(t *http.Transport) { t.MaxIdleConnsPerHost = 64 })
	var roles []stscreds.AssumeRoleOptions
	cfg, err := config.LoadDefaultConfig(ctx, config.WithSharedConfigProfile(profile), config.WithRegion(region),
		config.WithHTTPClient(client), config.WithLogger(logging.Nop{}),
		config.WithAPIOptions([]func(*middleware.Stack) error{checkReplies}),
		config.WithAssumeRoleCredentialOptions(func(o *stscreds.AssumeRoleOptions) {
			// The SDK will not load an mfa_serial without this. attend puts in the real one.
			o.TokenProvider = func() (string, error) { return "", prompt.ErrNoTerminal }
			if client, ok := o.Client.(*sts.Client); ok {
				o.Client = sts.New(client.Options(), useEndpointURL)
				roles = append(roles, *o)
			}
		}),
		config.WithWebIdentityRoleCredentialOptions(func(o *stscreds.WebIdentityRoleOptions) {
			if client, ok := o.Client.(*sts.Client); ok {
				o.Client = sts.New(client.Options(), useEndpointURL)
			}
		}))
	if err == nil {
		cfg.Credentials = a.attend(cfg, roles)
	}
	return cfg, err
}

// configSource returns what the SDK read from the environment, or from the shared files.
func configSource[T config.EnvConfig | config.SharedConfig](cfg aws.Config) (found T) {
	for _, source := range cfg.ConfigSources {
		if source, ok := source.(T); ok {
			return source
		}
	}
	return found
}

// sourceProfile is the profile that the first credentials come from, before any role is assumed.
func sourceProfile(cfg aws.Config) config.SharedConfig {
	profile := configSource[config.SharedConfig](cfg)
	for profile.Source != nil {
		profile = *profile.Source
	}
	return profile
}

// useEndpointURL is for the clients that assume a role, which the SDK makes before it has read AWS_ENDPOINT_URL.
func useEndpointURL(o *sts.Options) {
	if env, err := config.NewEnvConfig(); err == nil && o.BaseEndpoint == nil && !value(env.IgnoreConfiguredEndpoints) {
		o.BaseEndpoint = omitEmpty(env.BaseEndpoint)
	}
}

// sharedProfiles reads the section names itself, since the SDK can only load a profile that it is given.
func sharedProfiles() (names []string) {
	read := func(path string, header *regexp.Regexp) {
		data, _ := os.ReadFile(path) // either file may be absent
		for _, match := range header.FindAllStringSubmatch(string(data), -1) {
			names = append(names, text.Line(match[1]+match[2]))
		}
	}
	read(cmp.Or(os.Getenv("AWS_CONFIG_FILE"), config.DefaultSharedConfigFilename()),
		regexp.MustCompile(`(?m)^\s*\[\s*(?:(default)\s*|profile\s+([^\]]+))\]`))
	read(cmp.Or(os.Getenv("AWS_SHARED_CREDENTIALS_FILE"), config.DefaultSharedCredentialsFilename()),
		regexp.MustCompile(`(?m)^\s*\[()([^\]]+)\]`))
	slices.Sort(names)
	return slices.Compact(names)
}
