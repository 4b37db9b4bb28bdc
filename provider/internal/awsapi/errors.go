package awsapi

import (
	"crypto/tls"
	"errors"
	"net"
	"net/http"
	"strings"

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
		cloud.Denied:        "UnauthorizedOperation AccessDenied AccessDeniedException",
		cloud.Expired:       "RequestExpired ExpiredToken ExpiredTokenException",
		cloud.NoCredentials: "AuthFailure InvalidClientTokenId SignatureDoesNotMatch UnrecognizedClientException InvalidSignatureException",
		cloud.NotFound: `InvalidVpcID.NotFound InvalidSubnetID.NotFound InvalidSubnetId.NotFound InvalidInternetGatewayID.NotFound
			InvalidGatewayID.NotFound InvalidRouteTableID.NotFound InvalidRouteTableId.NotFound InvalidAssociationID.NotFound
			InvalidGroup.NotFound InvalidSecurityGroupID.NotFound InvalidKeyPair.NotFound InvalidAllocationID.NotFound
			InvalidElasticIpID.NotFound InvalidInstanceID.NotFound InvalidNetworkInterfaceID.NotFound InvalidVolume.NotFound
			NatGatewayNotFound InvalidNatGatewayID.NotFound InvalidVpcEndpointId.NotFound InvalidVpcEndpoint.NotFound
			InvalidPermission.NotFound Gateway.NotAttached`,
		cloud.Exists: `InvalidSubnet.Conflict InvalidGroup.Duplicate InvalidKeyPair.Duplicate InvalidPermission.Duplicate
			Resource.AlreadyAssociated RouteAlreadyExists`,
		cloud.InUse: "DependencyViolation InvalidIPAddress.InUse InvalidGroup.InUse InvalidNetworkInterface.InUse VolumeInUse",
		cloud.NoCapacity: `InsufficientInstanceCapacity InsufficientHostCapacity InsufficientReservedInstanceCapacity
			InsufficientVolumeCapacity InsufficientCapacity Unsupported InsufficientFreeAddressesInSubnet ReservationCapacityExceeded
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
	failure := &cloud.Error{Action: action, Code: text.Line(answer.ErrorCode()), Message: text.Line(answer.ErrorMessage())}
	// The encoded part runs to a thousand characters, and only sts:DecodeAuthorizationMessage can read it.
	failure.Message, _, _ = strings.Cut(failure.Message, " Encoded authorization failure message")
	kind, known := kindsByCode[failure.Code]
	reply, _ := errors.AsType[*smithyhttp.ResponseError](err)
	switch {
	case kind == cloud.NoCapacity && action != "ec2:RunInstances" && action != "ec2:StartInstances":
	case kind == cloud.NoCredentials && action == "ec2:ReleaseAddress":
		failure.Kind = cloud.NotFound // the address has passed to another account
	case known:
		failure.Kind = kind
	case reply != nil && reply.HTTPStatusCode() >= http.StatusInternalServerError:
		failure.Kind = cloud.Unanswered
	}
	return failure
}

func credentialsTrouble(err credentialsError) (cloud.ErrorKind, string) {
	_, staleToken := errors.AsType[*ssocreds.InvalidTokenError](err)
	switch message := strings.ToLower(err.Error()); {
	case staleToken, strings.Contains(message, "expired"), strings.Contains(message, "refresh cached sso token"):
		return cloud.Expired, "the login has expired"
	case strings.Contains(message, "no ec2 imds role found"): // the end of the SDK's chain
		return cloud.NoCredentials, "no AWS credentials were found"
	}
	return cloud.NoCredentials, "cannot get AWS credentials: " + text.Line(err.Error())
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
