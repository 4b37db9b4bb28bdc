package awsapi

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/credentials/processcreds"
	"github.com/aws/aws-sdk-go-v2/credentials/stscreds"
	"github.com/aws/aws-sdk-go-v2/service/sts"

	"github.com/zonedeck/zonedeck/internal/prompt"
	"github.com/zonedeck/zonedeck/internal/wait"
)

const (
	// burst is how long a failure, or a helper's answer, stands for every call that comes asking.
	burst = 3 * time.Second
	// expiryMargin leaves a request time to arrive. The SDK's own would ask for a code a quarter of an hour early.
	expiryMargin = 20 * time.Second
)

// attended is credentials that may need the user: for an MFA code, or at a credential_process.
type attended struct {
	aws.CredentialsProvider
	needsCode bool
}

// attend replaces the SDK's chain, if the user has a part in it. roles are those that it assumes, in order.
func (a *answers) attend(cfg aws.Config, roles []stscreds.AssumeRoleOptions) aws.CredentialsProvider {
	source := cfg.Credentials
	if len(roles) > 0 {
		source = roles[0].Client.(*sts.Client).Options().Credentials
	}
	hasHelper, needsCode := aws.IsCredentialsProvider(source, (*processcreds.Provider)(nil)), false
	if hasHelper {
		source = a.helper(sourceProfile(cfg).CredentialProcess)
	}
	for _, options := range roles {
		source = a.role(options, source)
		needsCode = needsCode || options.SerialNumber != nil
	}
	if !hasHelper && !needsCode {
		return cfg.Credentials
	}
	margin := func(o *aws.CredentialsCacheOptions) { o.ExpiryWindow = expiryMargin }
	return attended{aws.NewCredentialsCache(source, margin), needsCode}
}

type hurriedKey struct{}

// awaitUser gets attended credentials into their cache, so that no request's time limit runs while someone types.
// It outlasts the context's deadline, or the caller would go on to print over the question.
func awaitUser(ctx context.Context, credentials aws.CredentialsProvider) error {
	if _, isAttended := credentials.(attended); !isAttended {
		return nil
	}
	patient := context.WithoutCancel(ctx)
	if deadline, ok := ctx.Deadline(); ok && time.Until(deadline) <= wait.OptionalLimit {
		patient = context.WithValue(patient, hurriedKey{}, true)
	}
	done := make(chan error, 1)
	go func() {
		_, err := credentials.Retrieve(patient)
		done <- err
	}()
	select {
	case err := <-done:
		return asCredentialsError(err)
	case <-ctx.Done():
	}
	if errors.Is(ctx.Err(), context.Canceled) {
		return credentialsError{ctx.Err()}
	}
	return asCredentialsError(<-done)
}

func asCredentialsError(err error) error {
	if err == nil {
		return nil
	}
	return credentialsError{err}
}

// codeGiver is who may be asked for a code. A lookup that the work can do without is not worth one.
func codeGiver(ctx context.Context) prompt.User {
	if ctx.Value(hurriedKey{}) != nil {
		return prompt.Nobody{}
	}
	user, _ := prompt.From(ctx)
	return user
}

// answers keeps what the user has provided, across regions and across loads of the configuration.
type answers struct{ bySource sync.Map }

type answer struct {
	mu          sync.Mutex
	credentials aws.Credentials
	err         error
	goodUntil   time.Time
}

// share lets one caller at a time fetch from a source, and gives the rest its result.
// Credentials are kept until they expire if lasting is set, and otherwise for a burst.
func (a *answers) share(source string, lasting bool, fetch aws.CredentialsProviderFunc) aws.CredentialsProviderFunc {
	stored, _ := a.bySource.LoadOrStore(source, &answer{})
	last := stored.(*answer)
	return func(ctx context.Context) (aws.Credentials, error) {
		last.mu.Lock()
		defer last.mu.Unlock()
		if time.Now().Before(last.goodUntil) {
			return last.credentials, last.err
		}
		last.credentials, last.err = fetch(ctx)
		switch {
		case errors.Is(last.err, prompt.ErrNoTerminal): // the next caller may have someone to ask
		case last.err == nil && lasting:
			last.goodUntil = last.credentials.Expires.Add(-expiryMargin)
		default:
			last.goodUntil = time.Now().Add(burst)
		}
		return last.credentials, last.err
	}
}
