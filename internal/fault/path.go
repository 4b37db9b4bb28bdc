package fault

import (
	"iter"
	"strconv"
	"strings"
)

// A Path names a value in a file or in an environment, such as "pools[0].count".
type Path string

// Key is the path of a field in the mapping at p.
func (p Path) Key(name string) Path {
	if p == "" {
		return Path(name)
	}
	return p + "." + Path(name)
}

// Index is the path of an item in the list at p.
func (p Path) Index(i int) Path { return p + "[" + Path(strconv.Itoa(i)) + "]" }

// Tag is Key for a key that the user chose. It is quoted, since such keys hold dots and worse.
func (p Path) Tag(key string) Path { return p + "[" + Path(Quote(key)) + "]" }

// Lineage yields p, and then each path that contains it, innermost first.
func (p Path) Lineage() iter.Seq[Path] {
	return func(yield func(Path) bool) {
		for p != "" && yield(p) {
			p = p[:max(strings.LastIndexAny(string(p), ".["), 0)]
		}
	}
}

// Within reports whether p is outer, or inside it.
func (p Path) Within(outer Path) bool {
	rest, ok := strings.CutPrefix(string(p), string(outer))
	return ok && (rest == "" || rest[0] == '.' || rest[0] == '[')
}
