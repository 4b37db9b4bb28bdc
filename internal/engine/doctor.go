package engine

import (
	"cmp"
	"context"
	"fmt"
	"os/exec"
	"strings"

	"github.com/zonedeck/zonedeck/internal/cloud"
	"github.com/zonedeck/zonedeck/internal/placement"
	"github.com/zonedeck/zonedeck/internal/text"
)

// Verdict is how one of the doctor's checks came out.
type Verdict string

// The verdicts. Only Fail keeps zonedeck from working.
const (
	Pass Verdict = "ok"
	Note Verdict = "note"
	Fail Verdict = "fail"
)

// Check is one finding of the doctor's.
type Check struct {
	Name    string  `json:"name"`
	Verdict Verdict `json:"verdict"`
	Detail  string  `json:"detail"`
}

// Doctor checks this computer and the account. It writes nothing to AWS.
func (e *Engine) Doctor(ctx context.Context, t Target) []Check {
	environments, err := e.List()
	checks := []Check{verdict("database", err, Fail, text.Count(len(environments), "environment"))}
	path, err := exec.LookPath("ssh")
	checks = append(checks, verdict("ssh", err, Note, path))

	c, err := e.connect(ctx, t)
	if err != nil {
		return append(checks, verdict("region", err, Fail, ""))
	}
	identity, err := c.Identity(ctx)
	checks = append(checks, Check{"region", Pass, c.Region()}, verdict("credentials", withAdvice(err, c.Profile()), Fail, identity.ARN))
	if err != nil {
		return checks
	}
	quotas := start(ctx, func(ctx context.Context) ([]Check, error) { return checkQuotas(ctx, c), nil })
	address := start(ctx, c.CallerAddress)
	permissions := checkPermissions(c.TryPermissions(ctx))
	own, err := address.wait()
	checks = append(checks, verdict("clock", checkClockForDeadlines(identity), Fail, "agrees with AWS's"), verdict("public address", err, Note, own.String()))
	return append(append(checks, quotas.orZero()...), permissions...)
}

func verdict(name string, err error, ifFailed Verdict, detail string) Check {
	if err != nil {
		return Check{name, ifFailed, err.Error()}
	}
	return Check{name, Pass, detail}
}

func checkQuotas(ctx context.Context, c Cloud) []Check {
	quotas := []placement.Quota{placement.VPCQuota}
	for _, family := range []string{"m", "g", "p"} {
		quota, _ := placement.VCPUQuota(family, false)
		quotas = append(quotas, quota)
	}
	checks := make([]Check, len(quotas))
	inParallel(quotas, func(i int, quota placement.Quota) {
		limit, err := c.Quota(ctx, quota)
		checks[i] = Check{"quota " + quota.Code, Pass, fmt.Sprintf("%s: %.0f", quota.Name, limit)}
		if err != nil {
			checks[i].Verdict, checks[i].Detail = Note, quota.Name+": unknown"
		} else if limit == 0 {
			checks[i].Verdict, checks[i].Detail = Note, quota.Name+" is 0; ask for more: "+requestMore(quota, c.Region(), 96)
		}
	})
	return checks
}

func checkPermissions(permissions []cloud.Permission) (checks []Check) {
	allowed := 0
	var untested []string
	var broken error
	for _, p := range permissions {
		switch {
		case p.Err == nil:
			allowed++
		case cloud.KindOf(p.Err) != cloud.Denied:
			untested = append(untested, p.Action)
			if !p.Optional && strings.Contains(p.Action, ":Describe") { // it names no made-up resource that could be at fault
				broken = cmp.Or(broken, p.Err)
			}
		case p.Optional:
			checks = append(checks, Check{p.Action, Note, "denied; optional, for " + p.Purpose})
		default:
			checks = append(checks, Check{p.Action, Fail, "denied; needed for " + p.Purpose})
		}
	}
	if broken != nil {
		return append(checks, Check{"permissions", Fail, "they cannot be checked, since EC2 does not work for this account and region: " + broken.Error()})
	}
	if len(untested) > 0 {
		checks = append(checks, Check{"permissions", Note, "a dry run cannot tell for " + text.And(untested)})
	}
	return append(checks, Check{"permissions", Pass, fmt.Sprintf("%d of %d allowed", allowed, len(permissions))})
}
