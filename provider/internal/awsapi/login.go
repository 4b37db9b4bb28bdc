package awsapi

import (
	"context"
	"errors"
	"sync/atomic"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/config"
	"github.com/aws/aws-sdk-go-v2/service/sts"
)

// login is one profile's configuration, with credentials that can be loaded again.
type login struct {
	profile string
	config  aws.Config
	load    func(context.Context) (aws.Config, error)
	current atomic.Pointer[aws.Config]
	// account is the one that the credentials were first seen to belong to.
	account atomic.Pointer[string]
}

func newLogin(ctx context.Context, profile string, load func(context.Context) (aws.Config, error)) (*login, error) {
	cfg, err := load(ctx)
	if err != nil {
		return nil, err
	}
	l := &login{profile: profile, config: cfg, load: load}
	l.current.Store(&cfg)
	// Credentials in the environment win over AWS_PROFILE, though not over a profile that is asked for by name.
	env := configSource[config.EnvConfig](cfg)
	if profile == "" && !env.Credentials.HasKeys() && env.WebIdentityTokenFilePath == "" {
		l.profile = env.SharedConfigProfile
	}
	return l, nil
}

// credentialsError marks a failure to get credentials, which comes before anything is sent.
type credentialsError struct{ error }

func (e credentialsError) Unwrap() error { return e.error }

// Retrieve implements aws.CredentialsProvider.
func (l *login) Retrieve(ctx context.Context) (aws.Credentials, error) {
	provider := l.current.Load().Credentials
	if provider == nil {
		return aws.Credentials{}, credentialsError{errors.New("none are configured")}
	}
	found, err := provider.Retrieve(ctx)
	if err != nil {
		return found, credentialsError{err}
	}
	return found, nil
}

func (l *login) await(ctx context.Context) error { return awaitUser(ctx, l.current.Load().Credentials) }

// reload reads the credentials again, and takes them only if they work and belong to the same account.
// Another account's would make everything of ours look deleted.
func (l *login) reload(ctx context.Context, client *sts.Client) bool {
	cfg, err := l.load(ctx)
	if err != nil || awaitUser(ctx, cfg.Credentials) != nil {
		return false
	}
	who, err := client.GetCallerIdentity(ctx, nil, func(o *sts.Options) { o.Credentials = cfg.Credentials })
	if known := l.account.Load(); err != nil || known != nil && *known != aws.ToString(who.Account) {
		return false
	}
	l.current.Store(&cfg)
	return true
}
