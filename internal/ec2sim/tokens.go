package ec2sim

import (
	"slices"
	"time"

	"github.com/zonedeck/zonedeck/internal/ec2sim/internal/catalog"
)

const (
	maxTokenLen   = 64
	tokenLifetime = 24 * time.Hour
)

// token remembers what a successful call with a client token made.
type token struct {
	Scope   string
	Request uint64 // a hash of the parameters
	Made    []string
	Expires time.Time
}

// tokenScope sets apart the uses of one client token. The zone is empty for a regional action.
func (r *request) tokenScope(zone string) string {
	return r.action + " " + zone + " " + r.text("ClientToken")
}

func (r *request) fingerprint() uint64 {
	return catalog.Hash(renderJSON(doc{"params": r.params}))
}

// replay returns the IDs that an earlier call with the request's client token made, if there was one.
func (r *request) replay(zone string) ([]string, error) {
	given := r.text("ClientToken")
	if len(given) > maxTokenLen {
		return nil, invalidValue("The client token is longer than %d characters", maxTokenLen)
	}
	scope := r.tokenScope(zone)
	i := slices.IndexFunc(r.Tokens, func(t token) bool { return t.Scope == scope })
	if i < 0 {
		return nil, nil
	}
	if r.Tokens[i].Request != r.fingerprint() {
		return nil, refuse("IdempotentParameterMismatch",
			"The client token '%s' was used before with other parameters", given)
	}
	return r.Tokens[i].Made, nil
}

func (r *request) remember(zone string, made ...string) {
	if !r.has("ClientToken") {
		return
	}
	scope := r.tokenScope(zone)
	r.Tokens = slices.DeleteFunc(r.Tokens, func(t token) bool { return t.Scope == scope })
	r.Tokens = append(r.Tokens, token{scope, r.fingerprint(), made, r.now.Add(tokenLifetime)})
}

// createOnce replies with the resource that the request's client token has
// already made, and calls build only if there is none or it is gone.
func createOnce[T listed](r *request, element string, build func(*request) (T, error)) (doc, error) {
	made, err := r.replay("")
	if err != nil {
		return nil, err
	}
	res, ok := first(r.estate, func(t T) bool { return slices.Contains(made, t.base().ID) })
	if !ok {
		res, err = build(r)
		if err != nil {
			return nil, err
		}
		r.remember("", res.base().ID)
	}
	return doc{element: res.view(r), "clientToken": r.text("ClientToken")}, nil
}
