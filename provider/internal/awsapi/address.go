package awsapi

import (
	"cmp"
	"context"
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"io"
	"net/http"
	"net/netip"
	"os"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/config"
)

func (s *session) CallerAddress(ctx context.Context) (netip.Addr, error) {
	ctx, cancel := context.WithTimeout(ctx, 10*time.Second)
	defer cancel()
	url := s.connector.checkIPURL
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, url, nil)
	if err != nil {
		return netip.Addr{}, err
	}
	client, err := s.connector.checkIP(s.login.config)
	if err != nil {
		return netip.Addr{}, err
	}
	reply, err := client.Do(request)
	if err != nil {
		return netip.Addr{}, mentionProxy(request, err)
	}
	defer reply.Body.Close()
	body, err := io.ReadAll(io.LimitReader(reply.Body, 64))
	if err != nil {
		return netip.Addr{}, err
	}
	address, err := netip.ParseAddr(strings.TrimSpace(string(body)))
	if reply.StatusCode != http.StatusOK || err != nil || !address.Is4() {
		return netip.Addr{}, fmt.Errorf("%s gave no IPv4 address (HTTP %d, %q)", url, reply.StatusCode, body)
	}
	return address, nil
}

// directClient takes no proxy, as ssh takes none: through one, the answer would be the proxy's address.
// It trusts AWS_CA_BUNDLE beside the system's roots, since going around the proxy may meet the real certificate.
func directClient(cfg aws.Config) (*http.Client, error) {
	transport := &http.Transport{DisableKeepAlives: true}
	env, profile := configSource[config.EnvConfig](cfg), configSource[config.SharedConfig](cfg)
	if path := cmp.Or(env.CustomCABundle, profile.CustomCABundle); path != "" {
		bundle, err := os.ReadFile(path)
		if err != nil {
			return nil, fmt.Errorf("cannot read the CA bundle: %w", err)
		}
		roots, err := x509.SystemCertPool()
		if err != nil {
			return nil, err
		}
		roots.AppendCertsFromPEM(bundle)
		transport.TLSClientConfig = &tls.Config{RootCAs: roots}
	}
	return &http.Client{Transport: transport}, nil
}

func mentionProxy(request *http.Request, err error) error {
	if proxy, _ := http.ProxyFromEnvironment(request); proxy != nil {
		return fmt.Errorf("%w. The proxy %s was not used, as SSH would then be opened to the proxy's address",
			err, proxy.Host)
	}
	return err
}
