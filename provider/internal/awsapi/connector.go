// Package awsapi makes zonedeck's calls to AWS.
package awsapi

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"os"
	"regexp"
	"slices"
	"sync"

	"github.com/aws/aws-sdk-go-v2/aws"
	awshttp "github.com/aws/aws-sdk-go-v2/aws/transport/http"
	"github.com/aws/aws-sdk-go-v2/config"
	"github.com/aws/aws-sdk-go-v2/credentials"
	"github.com/aws/aws-sdk-go-v2/credentials/stscreds"
	"github.com/aws/aws-sdk-go-v2/service/sts"
	"github.com/aws/smithy-go/logging"
	"github.com/aws/smithy-go/middleware"

	"github.com/zonedeck/zonedeck/internal/cloud"
	"github.com/zonedeck/zonedeck/internal/engine"
	"github.com/zonedeck/zonedeck/internal/spec"
	"github.com/zonedeck/zonedeck/internal/text"
)

// Connector hands out one session for each profile and region, so that they share connections and rate limits.
type Connector struct {
	load       func(ctx context.Context, profile, region string) (aws.Config, error)
	profiles   func() []string
	checkIP    *http.Client
	checkIPURL string
	log        *slog.Logger

	mu       sync.Mutex
	logins   map[loginKey]*login
	sessions map[engine.Target]*session
}

// loginKey tells apart the two loads of a profile that has no region: assuming a role needs one.
type loginKey struct {
	profile        string
	borrowedRegion bool
}

// NewConnector uses the SDK's own configuration.
func NewConnector(checkIPURL string, log *slog.Logger) *Connector {
	return &Connector{
		load: loadShared, profiles: sharedProfiles, checkIP: http.DefaultClient, checkIPURL: checkIPURL, log: log,
	}
}

// NewSealedConnector reaches nothing but the transport.
func NewSealedConnector(transport http.RoundTripper, region string, log *slog.Logger) *Connector {
	client := &http.Client{Transport: transport}
	cfg := aws.Config{
		Region:      region,
		HTTPClient:  client,
		APIOptions:  []func(*middleware.Stack) error{checkReplies},
		Credentials: credentials.NewStaticCredentialsProvider("simulated", "simulated", ""),
	}
	return &Connector{
		load:     func(context.Context, string, string) (aws.Config, error) { return cfg, nil },
		profiles: func() []string { return nil },
		checkIP:  client, checkIPURL: "http://checkip.invalid/", log: log,
	}
}

func loadShared(ctx context.Context, profile, region string) (aws.Config, error) {
	// Sharded lookups use more connections than the SDK keeps by default, and each new one costs a handshake.
	client := awshttp.NewBuildableClient().WithTransportOptions(func(t *http.Transport) { t.MaxIdleConnsPerHost = 64 })
	return config.LoadDefaultConfig(ctx, config.WithSharedConfigProfile(profile), config.WithRegion(region),
		config.WithHTTPClient(client), config.WithLogger(logging.Nop{}),
		config.WithAPIOptions([]func(*middleware.Stack) error{checkReplies}),
		config.WithAssumeRoleCredentialOptions(func(o *stscreds.AssumeRoleOptions) {
			if client, ok := o.Client.(*sts.Client); ok {
				o.Client = sts.New(client.Options(), useEndpointURL)
			}
		}),
		config.WithWebIdentityRoleCredentialOptions(func(o *stscreds.WebIdentityRoleOptions) {
			if client, ok := o.Client.(*sts.Client); ok {
				o.Client = sts.New(client.Options(), useEndpointURL)
			}
		}))
}

// useEndpointURL is for the clients that assume a role, which the SDK makes before it has read AWS_ENDPOINT_URL.
func useEndpointURL(o *sts.Options) {
	if env, err := config.NewEnvConfig(); err == nil && o.BaseEndpoint == nil && !value(env.IgnoreConfiguredEndpoints) {
		o.BaseEndpoint = omitEmpty(env.BaseEndpoint)
	}
}

// Connect implements cloud.Connector.
func (c *Connector) Connect(ctx context.Context, profile, region string) (cloud.Cloud, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.logins == nil {
		c.logins, c.sessions = map[loginKey]*login{}, map[engine.Target]*session{}
	}
	l, err := c.login(ctx, loginKey{profile: profile}, "")
	if err != nil {
		return nil, err
	}
	region = cmp.Or(region, l.config.Region)
	if region != "" && !spec.IsRegion(region) {
		return nil, fmt.Errorf("%q is not a region's name; one looks like us-west-2", region)
	}
	if region == "" {
		delete(c.logins, loginKey{profile: profile}) // the user may be about to set one
	} else if l.config.Region == "" {
		l, err = c.login(ctx, loginKey{profile, true}, region)
		if err != nil {
			return nil, err
		}
	}
	key := engine.Target{Profile: profile, Region: region}
	if c.sessions[key] == nil {
		c.sessions[key] = newSession(c, l, region)
	}
	return c.sessions[key], nil
}

func (c *Connector) login(ctx context.Context, key loginKey, region string) (*login, error) {
	if c.logins[key] == nil {
		l, err := newLogin(ctx, key.profile, func(ctx context.Context) (aws.Config, error) {
			return c.load(ctx, key.profile, region)
		})
		if _, needsCode := errors.AsType[config.AssumeRoleTokenProviderNotSetError](err); needsCode {
			return nil, errors.New("this profile needs an MFA code, which zonedeck does not ask for; " +
				`run eval "$(aws configure export-credentials --profile NAME --format env)", and leave out --profile`)
		} else if err != nil {
			return nil, fmt.Errorf(
				"cannot load the AWS configuration: %s; aws configure list-profiles shows the profiles",
				text.Line(err.Error()))
		}
		c.logins[key] = l
	}
	return c.logins[key], nil
}

// Profiles implements cloud.Connector.
func (c *Connector) Profiles() []string { return c.profiles() }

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
