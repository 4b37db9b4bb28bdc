package preflight

import (
	"cmp"
	"context"
	"fmt"
	"os/exec"
	"slices"
	"strings"

	"github.com/zonedeck/zonedeck/internal/cloud"
	"github.com/zonedeck/zonedeck/internal/engine/account"
	"github.com/zonedeck/zonedeck/internal/engine/deadline"
	"github.com/zonedeck/zonedeck/internal/outcome"
	"github.com/zonedeck/zonedeck/internal/placement"
	"github.com/zonedeck/zonedeck/internal/remote"
	"github.com/zonedeck/zonedeck/internal/text"
	"github.com/zonedeck/zonedeck/internal/wait"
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

	err error // behind the detail, with its remedies
}

// Say gives the detail, with any remedy in a front end's voice.
func (c Check) Say(voice outcome.Voice) string {
	if c.err != nil {
		return outcome.Explain(c.err, voice)
	}
	return c.Detail
}

func finding(name string, verdict Verdict, detail string) Check {
	return Check{Name: name, Verdict: verdict, Detail: detail}
}

// Doctor checks this computer and the account. It writes nothing to AWS.
func (ch Checker) Doctor(ctx context.Context, t account.Target, needs cloud.Needs) []Check {
	path, err := exec.LookPath("ssh")
	checks := []Check{Judge("ssh", err, Note, path)}
	if slices.Contains(needs.Features, cloud.SessionManager) {
		path, err := remote.FindPlugin()
		checks = append(checks, Judge(remote.Plugin, err, Fail, path))
	}

	c, err := account.Connect(ctx, ch.Catalogue.Connector, t)
	if err != nil {
		return append(checks, Judge("region", err, Fail, ""))
	}
	identity, err := c.Identity(ctx)
	checks = append(checks, finding("region", Pass, c.Region()),
		Judge("credentials", account.Advise(err, c.Profile()), Fail, identity.ARN))
	if err != nil {
		return checks
	}
	quotas := wait.Start(ctx, func(ctx context.Context) ([]Check, error) { return checkQuotas(ctx, c), nil })
	address := wait.Start(ctx, c.CallerAddress)
	permissions := checkPermissions(c.TryPermissionsFor(ctx, needs))
	own, err := address.Get()
	checks = append(checks, Judge("clock", deadline.CheckClock(identity), Fail, "agrees with AWS's"),
		Judge("public address", err, Note, own.String()))
	return append(append(checks, quotas.OrZero()...), permissions...)
}

// Judge makes a check of how something went.
func Judge(name string, err error, ifFailed Verdict, detail string) Check {
	if err != nil {
		return Check{Name: name, Verdict: ifFailed, Detail: err.Error(), err: err}
	}
	return finding(name, Pass, detail)
}

func checkQuotas(ctx context.Context, c cloud.Cloud) []Check {
	quotas := []placement.Quota{placement.VPCQuota}
	for _, family := range []string{"m", "g", "p"} {
		quota, _ := placement.VCPUQuota(family, false)
		quotas = append(quotas, quota)
	}
	checks := make([]Check, len(quotas))
	wait.Each(quotas, func(i int, quota placement.Quota) {
		limit, err := c.Quota(ctx, quota)
		checks[i] = finding("quota "+quota.Code, Pass, fmt.Sprintf("%s: %.0f", quota.Name, limit))
		if err != nil {
			checks[i].Verdict, checks[i].Detail = Note, quota.Name+": unknown"
		} else if limit == 0 {
			checks[i].Verdict, checks[i].Detail = Note, quota.Name+" is 0; ask for more: "+
				requestMore(quota, c.Region(), 96)
		}
	})
	return checks
}

func checkPermissions(permissions []cloud.Permission) (checks []Check) {
	allowed := 0
	var untested []string
	var broken error
	seen := map[string]bool{}
	permissions = slices.DeleteFunc(permissions, func(p cloud.Permission) bool { // one may be in several statements
		repeated := seen[p.Action]
		seen[p.Action] = true
		return repeated
	})
	for _, p := range permissions {
		switch {
		case p.Err == nil:
			allowed++
		case cloud.KindOf(p.Err) != cloud.Denied:
			untested = append(untested, p.Action)
			if !p.Optional &&
				strings.Contains(p.Action, ":Describe") { // it names no made-up resource that could be at fault
				broken = cmp.Or(broken, p.Err)
			}
		case p.Optional:
			checks = append(checks, finding(p.Action, Note, "denied; optional, for "+p.Purpose))
		default:
			checks = append(checks, finding(p.Action, Fail, "denied; needed for "+p.Purpose))
		}
	}
	if broken != nil {
		return append(checks, finding("permissions", Fail,
			"they cannot be checked, since EC2 does not work for this account and region: "+broken.Error()))
	}
	if len(untested) > 0 {
		checks = append(checks, finding("permissions", Note, "a dry run cannot tell for "+text.And(untested)))
	}
	return append(checks, finding("permissions", Pass, fmt.Sprintf("%d of %d allowed", allowed, len(permissions))))
}
