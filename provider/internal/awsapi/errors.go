package awsapi

import (
	"context"
	"crypto/tls"
	"errors"
	"net"
	"net/http"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/credentials/ssocreds"
	"github.com/aws/smithy-go"
	smithyhttp "github.com/aws/smithy-go/transport/http"

	"github.com/zonedeck/zonedeck/internal/cloud"
	"github.com/zonedeck/zonedeck/internal/text"
)

// classify decides what an error from the SDK means. When in doubt, the request may have arrived.
func classify(action string, err error) *cloud.Error {
	failure := &cloud.Error{Action: action, Kind: cloud.Unanswered, Message: "no answer: " + rootCause(err)}
	if missing, ok := errors.AsType[credentialsError](err); ok {
		failure.Kind, failure.Message = credentialsTrouble(missing)
		return failure
	}
	if answer, ok := errors.AsType[smithy.APIError](err); ok {
		return classifyAnswer(action, answer, err)
	}
	dial, isNetwork := errors.AsType[*net.OpError](err)
	_, untrusted := errors.AsType[*tls.CertificateVerificationError](err)
	_, invalid := errors.AsType[smithy.InvalidParamsError](err)
	switch {
	case errors.Is(err, errSilent):
		failure.Kind, failure.Message = cloud.Silent, err.Error()
	case isNetwork && (dial.Op == "dial" || dial.Op == "proxyconnect"), untrusted:
		failure.Kind, failure.Message = cloud.Unreachable, "cannot reach AWS: "+rootCause(err)
	case invalid:
		failure.Kind, failure.Message = cloud.Other, rootCause(err)
	}
	return failure
}

// isAnswer reports whether a call ended in any other way than by silence.
func isAnswer(action string, err error) bool {
	if err == nil {
		return true
	}
	failure := classify(action, err)
	return failure.Code != "" || failure.Kind != cloud.Unanswered && failure.Kind != cloud.Unreachable
}

func classifyAnswer(action string, answer smithy.APIError, err error) *cloud.Error {
	code, message := text.Line(answer.ErrorCode()), text.Line(answer.ErrorMessage())
	failure := refused(action, code, message)
	if _, known := verdictOn(action, code, message); !known && serverFailed(err) {
		failure.Kind = cloud.Unanswered
	}
	return failure
}

// credentialsTrouble tells a login that is no good from a hitch at STS or SSO, which passes and must not end a create.
func credentialsTrouble(err credentialsError) (cloud.ErrorKind, string) {
	_, staleToken := errors.AsType[*ssocreds.InvalidTokenError](err)
	_, unsent := errors.AsType[*smithyhttp.RequestSendError](err)
	switch message := strings.ToLower(err.Error()); {
	case strings.Contains(message, "no ec2 imds role found"): // the end of the SDK's chain
		return cloud.NoCredentials, "no AWS credentials were found"
	case refused("", codeOf(err), "").Kind == cloud.Throttled:
		return cloud.Throttled, "cannot get AWS credentials: " + rootCause(err)
	case unsent, serverFailed(err), errors.Is(err, errGarbled), errors.Is(err, context.DeadlineExceeded):
		return cloud.Unreachable, "cannot get AWS credentials: " + rootCause(err)
	case staleToken, strings.Contains(message, "expired"), strings.Contains(message, "refresh cached sso token"):
		return cloud.Expired, "the login has expired"
	}
	return cloud.NoCredentials, "cannot get AWS credentials: " + text.Line(err.Error())
}

func serverFailed(err error) bool {
	reply, ok := errors.AsType[*smithyhttp.ResponseError](err)
	return ok && reply.HTTPStatusCode() >= http.StatusInternalServerError
}

// clockIsOff reports whether a refusal's date is far enough from ours to have spoilt the signature.
func clockIsOff(err error) bool {
	reply, ok := errors.AsType[*smithyhttp.ResponseError](err)
	if !ok {
		return false
	}
	date, err := http.ParseTime(reply.Response.Header.Get("Date"))
	return err == nil && time.Since(date).Abs() > 4*time.Minute
}

// rootCause drops the layers of context that the SDK wraps around a network error.
func rootCause(err error) string {
	if network, ok := errors.AsType[*net.OpError](err); ok {
		return text.Line(network.Error())
	}
	for errors.Unwrap(err) != nil {
		err = errors.Unwrap(err)
	}
	return text.Line(err.Error())
}

// codeOf returns AWS's code for an error from the SDK or from call.
func codeOf(err error) string {
	if failure, ok := errors.AsType[*cloud.Error](err); ok {
		return failure.Code
	}
	if answer, ok := errors.AsType[smithy.APIError](err); ok {
		return answer.ErrorCode()
	}
	return "no answer"
}

// unless passes an error on unless it is of that kind.
func unless(kind cloud.ErrorKind, err error) error {
	if err != nil && cloud.KindOf(err) == kind {
		return nil
	}
	return err
}
