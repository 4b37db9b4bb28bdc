package awsapi

import (
	"context"
	"errors"
	"log/slog"
	"time"

	awsmiddleware "github.com/aws/aws-sdk-go-v2/aws/middleware"
	"github.com/aws/smithy-go"
	"github.com/aws/smithy-go/middleware"
)

// logCalls logs what was called and how it went. It leaves out parameters and replies, which can hold secrets.
func logCalls(log *slog.Logger) func(*middleware.Stack) error {
	return func(stack *middleware.Stack) error { return stack.Initialize.Add(callLogger{log}, middleware.After) }
}

type callLogger struct{ log *slog.Logger }

func (callLogger) ID() string { return "zonedeckLog" }

func (l callLogger) HandleInitialize(
	ctx context.Context, in middleware.InitializeInput, next middleware.InitializeHandler,
) (middleware.InitializeOutput, middleware.Metadata, error) {
	began := time.Now()
	out, metadata, err := next.HandleInitialize(ctx, in)
	requestID, _ := awsmiddleware.GetRequestIDMetadata(metadata)
	result := "ok"
	if errors.Is(err, context.Canceled) {
		result = "cancelled"
	} else if err != nil {
		result = codeOf(err)
	}
	log := l.log.With(
		"service", awsmiddleware.GetServiceID(ctx),
		"action", awsmiddleware.GetOperationName(ctx),
		"region", awsmiddleware.GetRegion(ctx),
		"took", time.Since(began).Round(time.Millisecond),
		"requestId", requestID,
		"result", result)
	if answer, ok := errors.AsType[smithy.APIError](err); ok {
		// It is no secret: only sts:DecodeAuthorizationMessage can read it.
		if _, encoded := cutEncodedReason(answer.ErrorMessage()); encoded != "" {
			log = log.With("encodedReason", encoded)
		}
	}
	log.Debug("call")
	return out, metadata, err
}
