package awsapi

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/config"
	"github.com/kballard/go-shellquote"

	"github.com/zonedeck/zonedeck/internal/cloud"
	"github.com/zonedeck/zonedeck/internal/prompt"
	"github.com/zonedeck/zonedeck/internal/text"
)

// explain adds to a failure of the credentials what only their source can tell: why, and how they are renewed.
func (l *login) explain(failure *cloud.Error, cause error) {
	if failure.Kind != cloud.Expired && failure.Kind != cloud.NoCredentials {
		return
	}
	cfg := *l.current.Load()
	helper, helperFailed := errors.AsType[helperError](cause)
	switch {
	case helperFailed:
		failure.Kind, failure.Message = cloud.NoCredentials, "cannot get AWS credentials: "+helper.Error()
		failure.Advice = "Run that command by hand to see what it needs. It is in the profile " +
			sourceProfile(cfg).Profile + " of the AWS configuration."
	case errors.Is(cause, prompt.ErrNoTerminal):
		failure.Message, failure.Advice = prompt.ErrNoTerminal.Error(), l.withoutTerminal()
	case errors.Is(cause, prompt.ErrDeclined):
		failure.Message, failure.Advice = prompt.ErrDeclined.Error(), "Try again to be asked for one."
	case errors.Is(cause, errBadCode):
		failure.Message = errBadCode.Error()
		failure.Advice = "Check the profile's mfa_serial and the clock of the device, then try again."
	case signsInByConsole(cfg):
		// The SDK has no type for these errors.
		if strings.Contains(cause.Error(), "please reauthenticate") {
			failure.Kind, failure.Message = cloud.Expired, "the login has expired"
		}
		failure.Advice = "Sign in again with: " +
			shellquote.Join("aws", "login", "--profile", sourceProfile(cfg).Profile)
	}
}

// signsInByConsole reports whether the credentials come from aws login, which aws sso login does not renew.
func signsInByConsole(cfg aws.Config) bool {
	chain, ok := cfg.Credentials.(aws.CredentialProviderSource)
	return ok && slices.Contains(chain.ProviderSources(), aws.CredentialSourceLogin)
}

func (l *login) withoutTerminal() string {
	export := []string{"aws", "configure", "export-credentials", "--format", "env"}
	if l.profile != "" {
		export = append(export, "--profile", l.profile)
	}
	return `In a terminal, run eval "$(` + shellquote.Join(export...) + `)"; then leave out --profile.`
}

func explainConfig(err error) error {
	// The SDK does not count a login_session among what a source_profile may have.
	if role, ok := errors.AsType[config.SharedConfigAssumeRoleError](err); ok && role.Err == nil {
		source := text.Line(role.Profile)
		return fmt.Errorf("cannot assume %s: its source_profile, %s, has no credentials that zonedeck can use\n"+
			"If that signs in with aws login, make the source another profile, with: credential_process = %s",
			text.Line(role.RoleARN), source,
			shellquote.Join("aws", "configure", "export-credentials", "--profile", source))
	}
	return fmt.Errorf("cannot load the AWS configuration: %s; aws configure list-profiles shows the profiles",
		text.Line(err.Error()))
}
