package awsapi

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/credentials"
	"github.com/aws/aws-sdk-go-v2/credentials/stscreds"
	"github.com/aws/aws-sdk-go-v2/service/sts"

	"github.com/zonedeck/zonedeck/internal/prompt"
)

const (
	codeTries = 3
	// roleSession is the longest that every role allows, and the AWS CLI's default. The SDK's is 15 minutes.
	roleSession = time.Hour
	assumeLimit = 30 * time.Second
)

var errBadCode = errors.New("AWS refused the MFA code")

// role assumes a role with the source's credentials, and asks for a code if its profile has an mfa_serial.
func (a *answers) role(options stscreds.AssumeRoleOptions, source aws.CredentialsProvider) aws.CredentialsProviderFunc {
	challenge := prompt.Challenge{Role: options.RoleARN, Device: aws.ToString(options.SerialNumber)}
	fetch := func(ctx context.Context) (aws.Credentials, error) {
		keys, err := source.Retrieve(ctx)
		if err != nil {
			return keys, err
		}
		if challenge.Device == "" {
			return assume(ctx, options, keys, "")
		}
		return withCode(codeGiver(ctx), challenge, func(code string) (aws.Credentials, error) {
			return assume(ctx, options, keys, code)
		})
	}
	if challenge.Device == "" {
		return fetch
	}
	return a.share(fmt.Sprintln(challenge.Role, challenge.Device, options.RoleSessionName), true, fetch)
}

func withCode(
	user prompt.User, challenge prompt.Challenge, try func(code string) (aws.Credentials, error),
) (aws.Credentials, error) {
	for range codeTries {
		code, err := user.Code(challenge)
		if err != nil {
			return aws.Credentials{}, err
		}
		found, err := try(code)
		if err == nil || !strings.Contains(err.Error(), "MultiFactorAuthentication failed") {
			return found, err
		}
		challenge.Again = true
	}
	return aws.Credentials{}, errBadCode
}

func assume(
	ctx context.Context, options stscreds.AssumeRoleOptions, keys aws.Credentials, code string,
) (aws.Credentials, error) {
	ctx, cancel := context.WithTimeout(ctx, assumeLimit)
	defer cancel()
	options.Client = sts.New(options.Client.(*sts.Client).Options(), func(o *sts.Options) {
		o.Credentials = credentials.StaticCredentialsProvider{Value: keys}
	})
	options.Duration = cmp.Or(options.Duration, roleSession)
	options.TokenProvider = func() (string, error) { return code, nil }
	given := func(o *stscreds.AssumeRoleOptions) { *o = options }
	return stscreds.NewAssumeRoleProvider(options.Client, options.RoleARN, given).Retrieve(ctx)
}
