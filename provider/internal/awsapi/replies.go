package awsapi

import (
	"bytes"
	"context"
	"encoding/json"
	"encoding/xml"
	"errors"
	"io"
	"net/http"
	"strings"

	awsmiddleware "github.com/aws/aws-sdk-go-v2/aws/middleware"
	"github.com/aws/smithy-go/middleware"
	smithyhttp "github.com/aws/smithy-go/transport/http"
)

var errGarbled = errors.New("the reply is empty, cut short or not from AWS; a proxy may be in the way")

// checkReplies fails a call whose reply claims success but is no answer. The SDK takes an empty
// body for an empty list, and does not even look at the body of a call that returns nothing.
func checkReplies(stack *middleware.Stack) error {
	return stack.Deserialize.Add(replyCheck{}, middleware.After)
}

type replyCheck struct{}

func (replyCheck) ID() string { return "zonedeckReplyCheck" }

func (replyCheck) HandleDeserialize(
	ctx context.Context, in middleware.DeserializeInput, next middleware.DeserializeHandler,
) (middleware.DeserializeOutput, middleware.Metadata, error) {
	out, metadata, err := next.HandleDeserialize(ctx, in)
	request, isHTTP := in.Request.(*smithyhttp.Request)
	reply, replied := out.RawResponse.(*smithyhttp.Response)
	service := awsmiddleware.GetServiceID(ctx)
	plainText := service == "" || service == "ec2imds"
	if err != nil || !isHTTP || !replied || plainText || reply.StatusCode >= http.StatusMultipleChoices {
		return out, metadata, err
	}
	body, err := io.ReadAll(reply.Body)
	reply.Body.Close()
	reply.Body = io.NopCloser(bytes.NewReader(body))
	if err != nil {
		return out, metadata, err
	}
	if len(body) == 0 && request.Method == http.MethodDelete { // as DeleteSchedule may answer
		return out, metadata, nil
	}
	whole := isWholeJSON
	if request.Header.Get("Content-Type") == "application/x-www-form-urlencoded" {
		whole = isWholeXML
	}
	if !whole(bytes.TrimSpace(body)) {
		return out, metadata, errGarbled
	}
	return out, metadata, nil
}

func isWholeJSON(body []byte) bool { return bytes.HasPrefix(body, []byte("{")) && json.Valid(body) }

// isWholeXML looks at the two ends. The SDK parses what lies between, where it matters.
func isWholeXML(body []byte) bool {
	decoder := xml.NewDecoder(bytes.NewReader(body))
	for {
		token, err := decoder.RawToken()
		if err != nil {
			return false
		}
		if root, ok := token.(xml.StartElement); ok {
			name := root.Name.Local
			closing := "</" + strings.TrimPrefix(root.Name.Space+":"+name, ":") + ">" // Space is a raw token's prefix
			return strings.HasSuffix(name, "Response") && name != "Response" && name != "ErrorResponse" &&
				bytes.HasSuffix(body, []byte(closing))
		}
	}
}
