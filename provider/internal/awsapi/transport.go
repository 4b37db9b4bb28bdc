package awsapi

import (
	"bytes"
	"io"
	"net/http"

	"github.com/aws/aws-sdk-go-v2/aws"
)

// wholeRequests sends a request's headers and body together. net/http sends them apart unless it can tell
// that the body is in memory, which costs a packet and lets a cancelled lookup arrive as half a request.
type wholeRequests struct{ aws.HTTPClient }

func (c wholeRequests) Do(request *http.Request) (*http.Response, error) {
	if request.Body != nil {
		body, err := io.ReadAll(request.Body)
		if err != nil {
			return nil, err
		}
		request.Body = io.NopCloser(bytes.NewReader(body))
	}
	return c.HTTPClient.Do(request)
}
