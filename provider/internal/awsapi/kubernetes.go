package awsapi

import (
	"context"
	"crypto/sha256"
	"crypto/tls"
	"crypto/x509"
	"encoding/base64"
	"fmt"
	"net/http"
	"time"

	v4 "github.com/aws/aws-sdk-go-v2/aws/signer/v4"
	"github.com/aws/aws-sdk-go-v2/service/sts"

	"github.com/zonedeck/zonedeck/internal/cloud"
)

// ClusterToken signs the request by itself. The SDK's presigner leaves out X-Amz-Expires,
// and has at times signed a header more; EKS refuses a token for either.
func (s *session) ClusterToken(ctx context.Context, cluster string) (string, error) {
	// EKS fetches the URL, and takes only STS's own, whatever endpoint this computer uses.
	endpoint, err := sts.NewDefaultEndpointResolverV2().ResolveEndpoint(ctx, sts.EndpointParameters{Region: &s.region})
	if err != nil {
		return "", err
	}
	const query = "/?Action=GetCallerIdentity&Version=2011-06-15&X-Amz-Expires=60"
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, "https://"+endpoint.URI.Host+query, nil)
	if err != nil {
		return "", err
	}
	request.Header.Set("X-K8s-Aws-Id", cluster)
	credentials, err := s.login.Retrieve(ctx)
	if err != nil {
		failure := classify("sts:GetCallerIdentity", err)
		s.login.explain(failure, err)
		return "", failure
	}
	noBody := fmt.Sprintf("%x", sha256.Sum256(nil))
	url, _, err := v4.NewSigner().PresignHTTP(ctx, credentials, request, noBody, "sts", s.region, time.Now())
	return "k8s-aws-v1." + base64.RawURLEncoding.EncodeToString([]byte(url)), err
}

func (s *session) Kubernetes(cluster cloud.ControlPlane) (*http.Client, error) {
	transport, err := s.connector.kubernetes(cluster)
	if err != nil {
		return nil, err
	}
	return &http.Client{
		Transport: bearer{s, cluster.Name, transport}, Timeout: 20 * time.Second,
		// The token would go along to wherever a redirect leads.
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}, nil
}

// trusting returns a transport that takes no certificate but from the cluster's own authority.
func trusting(cluster cloud.ControlPlane) (http.RoundTripper, error) {
	authority, err := base64.StdEncoding.DecodeString(cluster.Authority)
	roots := x509.NewCertPool()
	if err != nil || !roots.AppendCertsFromPEM(authority) {
		return nil, fmt.Errorf("the certificate that EKS gave for %s cannot be read", cluster.Name)
	}
	return &http.Transport{
		Proxy: http.ProxyFromEnvironment, TLSClientConfig: &tls.Config{RootCAs: roots}, IdleConnTimeout: time.Minute,
	}, nil
}

// bearer signs a token for each request, so that none runs out during a long wait.
type bearer struct {
	session *session
	cluster string
	next    http.RoundTripper
}

func (b bearer) RoundTrip(request *http.Request) (*http.Response, error) {
	token, err := b.session.ClusterToken(request.Context(), b.cluster)
	if err != nil {
		return nil, err
	}
	request = request.Clone(request.Context())
	request.Header.Set("Authorization", "Bearer "+token)
	return b.next.RoundTrip(request)
}
