package engine

import (
	"context"
	"errors"
	"path"
	"slices"
	"strings"

	"github.com/zonedeck/zonedeck/internal/engine/survey"
	"github.com/zonedeck/zonedeck/internal/outcome"
	"github.com/zonedeck/zonedeck/internal/record"
)

// Patterns choose environments. Each is a name, an ID, NAME@ID, or a glob of names.
type Patterns []string

// Check refuses a glob that is malformed, and an empty word, which an unset shell variable leaves.
func (p Patterns) Check() error {
	for _, pattern := range p {
		if _, err := path.Match(pattern, ""); err != nil || strings.TrimSpace(pattern) == "" {
			return outcome.Usagef("%q is not a name, or a glob such as 'ci-*'", pattern)
		}
	}
	return nil
}

func (p Patterns) match(r *record.Record) bool {
	name, _, _ := strings.Cut(r.Name, "@")
	return slices.ContainsFunc(p, func(pattern string) bool {
		matches, _ := path.Match(pattern, name)
		return matches || pattern == r.ID || pattern == name+"@"+r.ID
	})
}

// Names replaces each glob with the names of this computer's living environments that it matches.
func (e *Engine) Names(patterns Patterns) (names []string, err error) {
	for _, pattern := range patterns {
		if !strings.ContainsAny(pattern, "*?[") {
			names = append(names, pattern)
			continue
		}
		living, err := e.List()
		if _, failure := record.SplitUnreadable(err); failure != nil {
			return nil, failure
		}
		living = slices.DeleteFunc(living, func(s Snapshot) bool { return !Patterns{pattern}.match(&s.Record) })
		if len(living) == 0 {
			return nil, outcome.With(outcome.Usagef("no environment on this computer matches %q", pattern),
				"to go by the tags in AWS, run: %s", outcome.Run(outcome.VerbDelete, pattern, "--discover"))
		}
		for _, s := range living {
			names = append(names, s.Name)
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(names))), nil
}

// DiscoverMatching is Discover for some environments. It also looks wherever this computer has a record of one.
func (e *Engine) DiscoverMatching(
	ctx context.Context, t Target, allRegions bool, patterns Patterns,
) (Discovery, error) {
	regions, err := e.regionsToSearch(ctx, t, allRegions)
	if err != nil {
		return Discovery{}, err
	}
	local, _ := e.Store.List() // the tags suffice
	for i := range local {
		if patterns.match(&local[i]) && !slices.Contains(regions, local[i].Region) {
			regions = append(regions, local[i].Region)
		}
	}
	discovery := survey.Discover(ctx, e.Connector, t.Profile, regions, local)
	discovery.Found = slices.DeleteFunc(discovery.Found, func(f Found) bool {
		return !patterns.match(&f.Record) && !slices.Contains(patterns, f.LocalName)
	})
	return discovery, nil
}

// Missed lists the matching environments that were made on this computer, and that a search by tag did not find:
// reads lag, and a create may have made nothing yet. The error names those that are in another account.
func (e *Engine) Missed(ctx context.Context, t Target, patterns Patterns, d Discovery) ([]Found, error) {
	local, _ := e.Store.List() // the tags suffice
	local = slices.DeleteFunc(local, func(rec record.Record) bool {
		found := slices.ContainsFunc(d.Found, func(f Found) bool { return f.ID == rec.ID })
		return found || rec.Adopted || !patterns.match(&rec) || d.Unanswered[rec.Region] != nil
	})
	if len(local) == 0 {
		return nil, nil
	}
	caller, err := e.Identity(ctx, Target{Profile: t.Profile, Region: local[0].Region})
	if err != nil {
		return nil, err
	}
	var missed []Found
	var errs []error
	for _, rec := range local {
		if rec.Account == caller.Account {
			own := survey.MadeBy(&rec, caller)
			missed = append(missed, Found{Snapshot: rec.Snapshot(false), LocalName: rec.Name, Own: own})
			continue
		}
		err := outcome.Errorf(outcome.Remains, "%s is left: it is in account %s, and the search was of %s",
			rec.Name, rec.Account, caller.Account)
		errs = append(errs, outcome.With(err, "With that account's credentials, run: %s", outcome.Delete(rec.Name)))
	}
	return missed, errors.Join(errs...)
}
