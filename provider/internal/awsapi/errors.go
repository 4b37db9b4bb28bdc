package awsapi

import (
	"context"
	"crypto/tls"
	"errors"
	"net"
	"net/http"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws/retry"
	"github.com/aws/aws-sdk-go-v2/credentials/ssocreds"
	"github.com/aws/smithy-go"
	smithyhttp "github.com/aws/smithy-go/transport/http"

	"github.com/zonedeck/zonedeck/internal/cloud"
	"github.com/zonedeck/zonedeck/internal/text"
)

var kindsByCode = func() map[string]cloud.ErrorKind {
	kinds := map[string]cloud.ErrorKind{}
	for code := range retry.DefaultThrottleErrorCodes {
		kinds[code] = cloud.Throttled
	}
	for kind, codes := range map[cloud.ErrorKind]string{
		cloud.Denied: "UnauthorizedOperation AccessDenied AccessDeniedException " +
			"AuthFailure.ServiceLinkedRoleCreationNotPermitted",
		cloud.Throttled: "ConcurrentTagAccess",
		cloud.Expired:   "RequestExpired ExpiredToken ExpiredTokenException",
		cloud.NoCredentials: "AuthFailure InvalidClientTokenId SignatureDoesNotMatch UnrecognizedClientException " +
			"InvalidSignatureException",
		cloud.NotFound: `InvalidVpcID.NotFound InvalidSubnetID.NotFound InvalidSubnetId.NotFound InvalidInternetGatewayID.NotFound
			InvalidGatewayID.NotFound InvalidRouteTableID.NotFound InvalidRouteTableId.NotFound InvalidAssociationID.NotFound
			InvalidGroup.NotFound InvalidSecurityGroupID.NotFound InvalidKeyPair.NotFound InvalidAllocationID.NotFound
			InvalidElasticIpID.NotFound InvalidInstanceID.NotFound InvalidNetworkInterfaceID.NotFound InvalidVolume.NotFound
			NatGatewayNotFound InvalidNatGatewayID.NotFound InvalidVpcEndpointId.NotFound InvalidVpcEndpoint.NotFound
			InvalidPermission.NotFound InvalidSubnet Gateway.NotAttached`,
		cloud.Exists: `InvalidSubnet.Conflict InvalidGroup.Duplicate InvalidKeyPair.Duplicate InvalidPermission.Duplicate
			Resource.AlreadyAssociated RouteAlreadyExists`,
		cloud.InUse: "DependencyViolation InvalidIPAddress.InUse InvalidGroup.InUse InvalidNetworkInterface.InUse " +
			"VolumeInUse",
		cloud.NoCapacity: `InsufficientInstanceCapacity InsufficientHostCapacity InsufficientReservedInstanceCapacity
			InsufficientVolumeCapacity InsufficientCapacity Unsupported InsufficientFreeAddressesInSubnet ReservationCapacityExceeded
			InsufficientAddressCapacity InsufficientCapacityOnHost InsufficientReservedInstancesCapacity VolumeTypeNotAvailableInZone
			SpotMaxPriceTooLow UnfulfillableCapacity Server.InsufficientInstanceCapacity Server.SpotInstanceTermination`,
		cloud.OverQuota: `VcpuLimitExceeded MaxSpotInstanceCountExceeded InstanceLimitExceeded VpcLimitExceeded AddressLimitExceeded
			InternetGatewayLimitExceeded NatGatewayLimitExceeded VolumeLimitExceeded Client.VolumeLimitExceeded`,
		cloud.TokenSpent: "IdempotentParameterMismatch IdempotentInstanceTerminated",
	} {
		for code := range strings.FieldsSeq(codes) {
			kinds[code] = kind
		}
	}
	return kinds
}()

// misleadingCodes are the answers whose code alone would be misread. An empty action or phrase matches any.
var misleadingCodes = []struct {
	action, code, phrase string
	kind                 cloud.ErrorKind
}{
	// Here the credentials are good, and a rollback must still be tried.
	{"", "AuthFailure", "Not authorized for images", cloud.Other},
	{"", "AuthFailure", "You do not have permission to access", cloud.Other},
	// The gateway's attachment, a moment old, has not yet reached all of EC2.
	{"ec2:CreateRoute", "InvalidParameterValue", "belong to different networks", cloud.NotFound},
	{"ec2:DeleteNetworkInterface", "InvalidParameterValue", "currently in use", cloud.InUse},
	// The volume is already going with its machine.
	{"ec2:DeleteVolume", "IncorrectState", "", cloud.InUse},
}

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
	case isNetwork && (dial.Op == "dial" || dial.Op == "proxyconnect"), untrusted:
		failure.Kind, failure.Message = cloud.Unreachable, "cannot reach AWS: "+rootCause(err)
	case invalid:
		failure.Kind, failure.Message = cloud.Other, rootCause(err)
	}
	return failure
}

func classifyAnswer(action string, answer smithy.APIError, err error) *cloud.Error {
	failure := &cloud.Error{
		Action: action, Code: text.Line(answer.ErrorCode()), Message: text.Line(answer.ErrorMessage()),
	}
	// The encoded part runs to a thousand characters, and only sts:DecodeAuthorizationMessage can read it.
	failure.Message, _, _ = strings.Cut(failure.Message, " Encoded authorization failure message")
	for _, m := range misleadingCodes {
		if m.code == failure.Code && (m.action == "" || m.action == action) &&
			strings.Contains(failure.Message, m.phrase) {
			failure.Kind = m.kind
			return failure
		}
	}
	kind, known := kindsByCode[failure.Code]
	switch {
	case kind == cloud.NoCapacity && action != "ec2:RunInstances" && action != "ec2:StartInstances":
	case known:
		failure.Kind = kind
	case serverFailed(err):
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
	case kindsByCode[codeOf(err)] == cloud.Throttled:
		return cloud.Throttled, "cannot get AWS credentials: " + rootCause(err)
	case unsent, serverFailed(err), errors.Is(err, context.DeadlineExceeded):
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
