// Package awsapi makes zonedeck's calls to AWS.
package awsapi

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"sync"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/credentials"
	"github.com/aws/smithy-go/middleware"

	"github.com/zonedeck/zonedeck/internal/cloud"
	"github.com/zonedeck/zonedeck/internal/outcome"
	"github.com/zonedeck/zonedeck/internal/prompt"
	"github.com/zonedeck/zonedeck/internal/spec"
)

// Connector hands out one session for each profile and region, so that they share connections and rate limits.
type Connector struct {
	load       func(ctx context.Context, profile, region string) (aws.Config, error)
	profiles   func() []string
	checkIP    func(aws.Config) (*http.Client, error)
	checkIPURL string
	kubernetes func(cloud.ControlPlane) (http.RoundTripper, error)
	log        *slog.Logger

	mu       sync.Mutex
	logins   map[loginKey]*login
	sessions map[sessionKey]*session
}

type sessionKey struct{ profile, region string }

// loginKey tells apart the two loads of a profile that has no region: assuming a role needs one.
type loginKey struct {
	profile        string
	borrowedRegion bool
}

// NewConnector uses the SDK's own configuration.
func NewConnector(checkIPURL string, log *slog.Logger) *Connector {
	return &Connector{
		load: new(answers).loadShared, profiles: sharedProfiles,
		checkIP: directClient, checkIPURL: checkIPURL, kubernetes: trusting, log: log,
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
		load:       func(context.Context, string, string) (aws.Config, error) { return cfg, nil },
		profiles:   func() []string { return nil },
		checkIP:    func(aws.Config) (*http.Client, error) { return client, nil },
		kubernetes: func(cloud.ControlPlane) (http.RoundTripper, error) { return transport, nil },
		checkIPURL: "http://checkip.invalid/", log: log,
	}
}

// Connect implements cloud.Connector.
// What the user has to give for the credentials is asked for here, before any lookup's time starts to run.
func (c *Connector) Connect(ctx context.Context, profile, region string) (cloud.Cloud, error) {
	s, err := c.session(ctx, profile, region)
	if err != nil {
		return nil, err
	}
	credentials, _ := s.login.current.Load().Credentials.(attended)
	_, present := prompt.From(ctx)
	if s.region == "" || !present && !credentials.needsCode {
		return s, nil
	}
	if err := s.login.await(ctx); errors.Is(err, prompt.ErrNoTerminal) { // the first call reports any other failure
		return nil, outcome.With(prompt.ErrNoTerminal, s.login.withoutTerminal())
	}
	return s, nil
}

func (c *Connector) session(ctx context.Context, profile, region string) (*session, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.logins == nil {
		c.logins, c.sessions = map[loginKey]*login{}, map[sessionKey]*session{}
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
	key := sessionKey{profile, region}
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
		if err != nil {
			return nil, explainConfig(err)
		}
		c.logins[key] = l
	}
	return c.logins[key], nil
}

// Profiles implements cloud.Connector.
func (c *Connector) Profiles() []string { return c.profiles() }
