package awsapi

import (
	"bytes"
	"context"
	"errors"
	"log/slog"
	"net/http"
	"regexp"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/zonedeck/zonedeck/internal/cloud"
	"github.com/zonedeck/zonedeck/internal/ec2sim"
)

func TestAWriteIsSentOnce(t *testing.T) {
	for name, tc := range map[string]struct {
		fault    ec2sim.Fault
		want     cloud.ErrorKind
		launched int
	}{
		"no capacity":  {ec2sim.Fault{Code: "InsufficientInstanceCapacity"}, cloud.NoCapacity, 0},
		"server error": {ec2sim.Fault{Status: 500}, cloud.Unanswered, 0},
		"throttled":    {ec2sim.Fault{Code: "RequestLimitExceeded"}, cloud.Throttled, 0},
		"dropped":      {ec2sim.Fault{Drop: true}, cloud.Unanswered, 0},
		"lost reply":   {ec2sim.Fault{LoseReply: true}, cloud.Unanswered, 1},
	} {
		// A real connection, already used, is the one that net/http would replay a request on.
		t.Run(name, func(t *testing.T) {
			t.Setenv("AWS_MAX_ATTEMPTS", "5")
			t.Setenv("AWS_RETRY_MODE", "adaptive")
			sharedFile(t, credentialsFile, keysFor("default", "KEY"))
			sim := ec2sim.New(failing("RunInstances", 1, tc.fault))
			serve(t, sim)
			a := account{connectShared(""), sim}
			failsAs(t, errorOf(a.Launch(ctx, a.launchable())), tc.want)
			equal(t, len(a.sent("RunInstances")), 1)
			equal(t, len(sim.Instances()), tc.launched)
		})
	}
}

func TestAWriteThatHangsIsInDoubt(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		a, began := newAccount(failing("CreateVpc", 1, ec2sim.Fault{Delay: time.Hour})), time.Now()
		failsAs(t, errorOf(a.CreateVPC(ctx, "10.0.0.0/16", ours)), cloud.Unanswered)
		equal(t, time.Since(began), callLimit)
	})
}

func TestAReadIsRetried(t *testing.T) {
	for name, tc := range map[string]struct {
		fault ec2sim.Fault
		tries int32
		want  cloud.ErrorKind
	}{
		"throttled":    {ec2sim.Fault{Code: "RequestLimitExceeded"}, throttledTries, cloud.Throttled},
		"server error": {ec2sim.Fault{Status: 500}, failedTries, cloud.Unanswered},
		"lost reply":   {ec2sim.Fault{LoseReply: true}, failedTries, cloud.Unanswered},
		"denied":       {ec2sim.Fault{Code: "UnauthorizedOperation"}, 1, cloud.Denied},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				const action = "DescribeInstanceTypeOfferings"
				a := newAccount(failing(action, tc.tries-1, tc.fault))
				equal(t, len(must(a.Offerings(ctx, []string{"m5.xlarge"}))), 1)

				a = newAccount(failing(action, tc.tries, tc.fault))
				failsAs(t, errorOf(a.Offerings(ctx, []string{"m5.xlarge"})), tc.want)
				equal(t, len(a.sent(action)), int(tc.tries))
			})
		})
	}
}

func TestACancelledReadEndsAtOnce(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx, cancel := context.WithTimeout(ctx, time.Second)
		defer cancel()
		a, began := newAccount(ec2sim.Conditions{Latency: time.Minute}), time.Now()
		equal(t, errors.Is(errorOf(a.Zones(ctx)), context.DeadlineExceeded), true)
		equal(t, time.Since(began), time.Second)
	})
}

func TestLaunchesKeepInsideTheirBucket(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		a := newAccount(ec2sim.Conditions{})
		l, began := a.launchable(), time.Now()
		for range 5 + 4 {
			must(a.Launch(ctx, l))
		}
		equal(t, time.Since(began), 2*time.Second)
		equal(t, len(a.sim.Instances()), 1) // the token is the same
	})
}

func TestAWrongClockIsCorrected(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		sim, awsTime := ec2sim.New(ec2sim.Conditions{}), time.Now().Add(time.Hour).UTC()
		s := through(handlerTransport(func(w http.ResponseWriter, req *http.Request) {
			switch {
			case req.Header.Get("X-Amz-Date") == awsTime.Format("20060102T150405Z"):
				sim.ServeHTTP(dated{w, awsTime}, req)
			case strings.HasPrefix(req.URL.Host, "sts"):
				dated{w, awsTime}.WriteHeader(http.StatusForbidden)
				_, _ = w.Write([]byte(
					"<ErrorResponse><Error><Code>SignatureDoesNotMatch</Code></Error></ErrorResponse>"))
			default:
				refusal(400, "RequestExpired", "")(dated{w, awsTime}, req)
			}
		}), testRegion)
		must(s.CreateVPC(ctx, "10.0.0.0/16", ours))
		equal(t, len(sim.Leftovers()), 1)
		equal(t, must(s.Identity(ctx)).Skew, -time.Hour)
	})
}

// dated gives a reply the date of another clock.
type dated struct {
	http.ResponseWriter
	date time.Time
}

func (d dated) WriteHeader(status int) {
	d.Header().Set("Date", d.date.Format(http.TimeFormat))
	d.ResponseWriter.WriteHeader(status)
}

func TestTheLogHasEachCallAndNoSecrets(t *testing.T) {
	sharedFile(t, credentialsFile, keysFor("default", "AKIAKEY"))
	sim := ec2sim.New(ec2sim.Conditions{Denied: []string{"RunInstances"}})
	serve(t, sim)
	l := account{through(sim, testRegion), sim}.launchable()
	l.UserData = []byte("password")

	var log bytes.Buffer
	s := must(NewConnector("",
		slog.New(slog.NewTextHandler(&log, &slog.HandlerOptions{Level: slog.LevelDebug}))).Connect(ctx, "", testRegion))
	must(s.Identity(ctx))
	failsAs(t, errorOf(s.Launch(ctx, l)), cloud.Denied)

	// The pattern leaves no room for anything else.
	entry := func(service, action, result string) string {
		return `time=\S+ level=DEBUG msg=call service=` + service + ` action=` + action +
			` region=us-west-2 took=[\d.]+m?s requestId=[0-9a-f-]{36} result=` + result + `\n`
	}
	want := "^" + entry("STS", "GetCallerIdentity", "ok") + entry("EC2", "RunInstances", "UnauthorizedOperation") + "$"
	if !regexp.MustCompile(want).Match(log.Bytes()) {
		t.Errorf("the log is\n%swant\n%s", &log, want)
	}
}
