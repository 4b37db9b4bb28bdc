package spec

import (
	"iter"
	"strconv"
	"strings"
)

// A path names a value in a file or in an Environment, such as "pools[0].count".
type path string

func (p path) key(name string) path {
	if p == "" {
		return path(name)
	}
	return p + "." + path(name)
}

func (p path) index(i int) path { return p + "[" + path(strconv.Itoa(i)) + "]" }

// tag quotes the key, since tag keys hold dots and worse.
func (p path) tag(key string) path { return p + "[" + path(quote(key)) + "]" }

// lineage yields p, and then each path that contains it, innermost first.
func (p path) lineage() iter.Seq[path] {
	return func(yield func(path) bool) {
		for p != "" && yield(p) {
			p = p[:max(strings.LastIndexAny(string(p), ".["), 0)]
		}
	}
}

// within reports whether p is outer, or inside it.
func (p path) within(outer path) bool {
	rest, ok := strings.CutPrefix(string(p), string(outer))
	return ok && (rest == "" || rest[0] == '.' || rest[0] == '[')
}

func poolPath(i int) path { return path("pools").index(i) }

// origins maps paths in an Environment to the paths in a file that they came
// from. A path that is not listed, nor inside one that is, is the same in both.
type origins map[path]path

func (o origins) of(p path) path {
	for outer := range p.lineage() {
		if origin, ok := o[outer]; ok {
			return origin + p[len(outer):]
		}
	}
	return p
}

// single records a list that was made from one value.
func (o origins) single(list, origin path) { o[list], o[list.index(0)] = origin, origin }
