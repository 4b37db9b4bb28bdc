package awsapi

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/credentials/processcreds"

	"github.com/zonedeck/zonedeck/internal/prompt"
	"github.com/zonedeck/zonedeck/internal/text"
)

// helperLimit leaves time to find a phone, or to sign in through a browser.
const helperLimit = 3 * time.Minute

// helperError is a failure of a profile's credential_process.
type helperError struct{ reason string }

func (e helperError) Error() string { return "the profile's credential_process " + e.reason }

// helper runs a credential_process. The SDK's provider would do so behind the
// front end's back, and would quote output that it cannot parse, secrets and all.
func (a *answers) helper(command string) aws.CredentialsProviderFunc {
	return a.share(command, false, func(ctx context.Context) (aws.Credentials, error) {
		output, err := runHelper(ctx, command)
		if err != nil {
			return aws.Credentials{}, err
		}
		var given processcreds.CredentialProcessResponse
		err = json.Unmarshal(output, &given)
		if err != nil || given.Version != 1 || given.AccessKeyID == "" || given.SecretAccessKey == "" {
			return aws.Credentials{}, helperError{"printed no JSON with Version 1, AccessKeyId and SecretAccessKey"}
		}
		return aws.Credentials{
			Source: processcreds.ProviderName, AccountID: given.AccountID,
			AccessKeyID: given.AccessKeyID, SecretAccessKey: given.SecretAccessKey, SessionToken: given.SessionToken,
			CanExpire: given.Expiration != nil, Expires: aws.ToTime(given.Expiration),
		}, nil
	})
}

func runHelper(ctx context.Context, command string) ([]byte, error) {
	ctx, cancel := context.WithTimeout(ctx, helperLimit)
	defer cancel()
	var output, complaints bytes.Buffer
	cmd := exec.CommandContext(ctx, "sh", "-c", command)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = os.Stdin, &output, io.MultiWriter(&complaints, os.Stderr)
	// Killed outright, it could leave the terminal with no echo.
	cmd.Cancel = func() error { return cmd.Process.Signal(syscall.SIGTERM) }
	cmd.WaitDelay = time.Second // an agent that it starts may keep its streams open

	user, _ := prompt.From(ctx)
	err := user.Run(cmd)
	switch {
	case err == nil, errors.Is(err, exec.ErrWaitDelay):
		return output.Bytes(), nil
	case ctx.Err() != nil:
		return nil, helperError{"gave no answer in " + text.Span(helperLimit)}
	}
	said := strings.TrimSpace(complaints.String())
	if lastLine := text.Line(said[strings.LastIndex(said, "\n")+1:]); lastLine != "" {
		return nil, helperError{fmt.Sprintf("failed (%v): %s", err, lastLine)}
	}
	return nil, helperError{fmt.Sprintf("failed (%v)", err)}
}
