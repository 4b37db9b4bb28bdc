package awsapi

import (
	"context"
	"encoding/json"
	"errors"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ssm"

	"github.com/zonedeck/zonedeck/internal/cloud"
)

const sshDocument = "AWS-StartSSHSession"

func (s *session) HostManagement(ctx context.Context) (bool, error) {
	in := &ssm.GetServiceSettingInput{SettingId: new("/ssm/managed-instance/default-ec2-instance-management-role")}
	out, err := call(ctx, s, s.ssm.GetServiceSetting, in)
	setting := value(value(out).ServiceSetting)
	// The API says Customized where the guide says Custom.
	return strings.HasPrefix(line(setting.Status), "Custom") && line(setting.SettingValue) != "$None", err
}

func (s *session) NeedsCode() bool {
	credentials, _ := s.login.current.Load().Credentials.(attended)
	return credentials.needsCode
}

func (s *session) StartSession(ctx context.Context, instance string) (cloud.Session, error) {
	endpoint, err := s.ssmEndpoint(ctx)
	if err != nil {
		return cloud.Session{}, err
	}
	in := &ssm.StartSessionInput{
		Target: &instance, DocumentName: new(sshDocument), Parameters: map[string][]string{"portNumber": {"22"}},
	}
	out, err := call(ctx, s, s.ssm.StartSession, in)
	if err != nil {
		return cloud.Session{}, err
	}
	request, requestErr := json.Marshal(in)
	response, responseErr := json.Marshal(map[string]*string{
		"SessionId": out.SessionId, "StreamUrl": out.StreamUrl, "TokenValue": out.TokenValue,
	})
	return cloud.Session{
		ID: line(out.SessionId), Request: string(request), Response: string(response),
		Region: s.region, Profile: s.Profile(), Endpoint: endpoint,
	}, errors.Join(requestErr, responseErr)
}

// ssmEndpoint is where the plugin must go to resume a session.
func (s *session) ssmEndpoint(ctx context.Context) (string, error) {
	options := s.ssm.Options()
	endpoint, err := options.EndpointResolverV2.ResolveEndpoint(ctx, ssm.EndpointParameters{
		Region: &s.region, Endpoint: options.BaseEndpoint,
		UseFIPS: new(options.EndpointOptions.UseFIPSEndpoint == aws.FIPSEndpointStateEnabled),
	})
	return endpoint.URI.String(), err
}

func (s *session) EndSession(ctx context.Context, id string) error {
	return do(ctx, s, s.ssm.TerminateSession, &ssm.TerminateSessionInput{SessionId: &id})
}
