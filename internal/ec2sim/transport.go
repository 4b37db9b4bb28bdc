package ec2sim

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"net"
	"net/http"
	"strings"
	"syscall"
	"time"
)

var errConnectionReset = &net.OpError{Op: "read", Net: "tcp", Err: syscall.ECONNRESET}

// RoundTrip answers a request in process, whatever its host. It routes by the
// region and service in the request's signature, and answers an unsigned GET with the
// caller's IP address. A cluster's API goes by its host.
func (s *Sim) RoundTrip(req *http.Request) (*http.Response, error) {
	if req.Body != nil {
		defer req.Body.Close()
	}
	r, err := s.exchange(req)
	if err != nil {
		return nil, err
	}
	return &http.Response{
		Status:        fmt.Sprintf("%d %s", r.status, http.StatusText(r.status)),
		StatusCode:    r.status,
		Proto:         "HTTP/1.1",
		ProtoMajor:    1,
		ProtoMinor:    1,
		Header:        r.header(),
		Body:          io.NopCloser(strings.NewReader(r.body)),
		ContentLength: int64(len(r.body)),
		Request:       req,
	}, nil
}

// ServeHTTP is [Sim.RoundTrip] for a client in another process.
func (s *Sim) ServeHTTP(w http.ResponseWriter, req *http.Request) {
	r, err := s.exchange(req)
	if err != nil {
		panic(http.ErrAbortHandler) // net/http closes the connection without a reply
	}
	maps.Copy(w.Header(), r.header())
	w.WriteHeader(r.status)
	_, _ = io.WriteString(w, r.body) // a client that has gone needs no reply
}

// exchange returns the reply to a request, or the error that broke its connection.
func (s *Sim) exchange(req *http.Request) (response, error) {
	ctx := req.Context()
	if err := ctx.Err(); err != nil {
		return response{}, err
	}
	if strings.HasSuffix(req.URL.Host, kubernetesDomain) {
		return s.serveKubernetes(req)
	}
	if req.Method == http.MethodGet && req.Header.Get("Authorization") == "" {
		return plainText(http.StatusOK, s.current().CallerIP), nil
	}
	call, err := decodeCall(req)
	if err != nil {
		return plainText(http.StatusBadRequest, err.Error()), nil
	}

	conditions := s.current()
	var fault Fault
	if conditions.Intercept != nil {
		fault = conditions.Intercept(call)
	}
	if err := sleep(ctx, fault.Delay+conditions.Latency/2); err != nil {
		return response{}, err
	}
	r := s.suffer(call, fault)
	if err := sleep(ctx, conditions.Latency/2); err != nil {
		return response{}, err
	}
	if fault.Garble != 0 {
		return r.garbled(fault.Garble), nil
	}
	if fault.Drop || fault.LoseReply {
		return response{}, errConnectionReset
	}
	return r, nil
}

// suffer applies a call as far as its fault lets it, and logs the outcome.
func (s *Sim) suffer(call Call, fault Fault) response {
	var result doc
	var err error
	switch {
	case fault.Drop:
		call.Outcome = OutcomeDropped
		s.record(call)
		return response{}
	case fault.Code != "" || fault.Status != 0:
		err = injected(fault)
	default:
		result, err = s.apply(call, s.current())
		if fault.After != nil {
			defer fault.After()
		}
	}

	if err != nil {
		refusal, ok := errors.AsType[*apiError](err)
		if !ok {
			refusal = refuse("InternalError", "%v", err)
		}
		call.Outcome = refusal.code
		return encodeError(call, refusal, requestID(s.record(call)))
	}
	call.Outcome = OutcomeOK
	if fault.LoseReply || fault.Garble != 0 {
		call.Outcome = OutcomeLost
	}
	return encodeResult(call, result, requestID(s.record(call)))
}

func requestID(n int) string {
	return fmt.Sprintf("00000000-0000-4000-8000-%012x", n)
}

func sleep(ctx context.Context, d time.Duration) error {
	if d > 0 {
		timer := time.NewTimer(d)
		defer timer.Stop()
		select {
		case <-timer.C:
		case <-ctx.Done():
		}
	}
	return ctx.Err()
}
