package record

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/zonedeck/zonedeck/internal/cloud"
)

// Title is the record's evidence of what is the environment's own.
func (r *Record) Title() cloud.Title {
	title := cloud.Title{Environment: r.ID, Borrowed: r.Borrowed}
	for i := range r.Steps {
		title.Made = append(title.Made, r.Steps[i].IDs...)
	}
	for _, stray := range r.Strays {
		title.Made = append(title.Made, stray.ID)
	}
	for _, removal := range r.Removals {
		title.Made = append(title.Made, removal.ID)
	}
	return title
}

// Anchor is the kind that is removed last and keeps the deadline until then, so that gc can
// find the rest: the VPC or, where that is not ours, the security group, which always is.
func (r *Record) Anchor() cloud.Kind {
	if slices.ContainsFunc(r.Steps, func(s Step) bool { return s.Kind == cloud.VPC }) {
		return cloud.VPC
	}
	return cloud.SecurityGroup
}

// Removed reports whether a delete has seen the resource go.
func (r *Record) Removed(id string) bool {
	return slices.ContainsFunc(r.Removals, func(m Removal) bool { return m.ID == id && m.State == RemovalGone })
}

// Remaining lists, a line for each kind, what the record has no proof of being gone.
func (r *Record) Remaining() string {
	const unconfirmed = "nothing that is known of, but that could not be confirmed"
	lines := r.remaining()
	for _, left := range r.Unemptied() {
		behind := r.Behind(left).remaining()
		if len(behind) == 0 {
			behind = []string{unconfirmed}
		}
		for _, line := range behind {
			lines = append(lines, line+" (in "+left.Region+")")
		}
	}
	return "  " + cmp.Or(strings.Join(lines, "\n  "), unconfirmed)
}

func (r *Record) remaining() []string {
	var kinds []cloud.Kind
	ids := map[cloud.Kind][]string{}
	add := func(kind cloud.Kind, id string) {
		node := r.Node(id)
		if r.Removed(id) || node != nil && node.State == cloud.Terminated || slices.Contains(ids[kind], id) {
			return
		}
		if ids[kind] == nil {
			kinds = append(kinds, kind)
		}
		ids[kind] = append(ids[kind], id)
	}
	for _, step := range r.Steps {
		for _, id := range step.IDs {
			add(step.Kind, id)
		}
		if step.InDoubt() {
			add(step.Kind, "(perhaps one whose ID never arrived)")
		}
	}
	for _, stray := range r.Strays {
		add(stray.Kind, stray.ID)
	}
	for _, removal := range r.Removals {
		add(removal.Kind, removal.ID)
	}
	lines := make([]string, len(kinds))
	for i, kind := range kinds {
		lines[i] = fmt.Sprintf("%s %s", kind.Label(), strings.Join(ids[kind], ", "))
	}
	return lines
}
