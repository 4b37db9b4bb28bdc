package spec

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/zonedeck/zonedeck/internal/fault"
	"github.com/zonedeck/zonedeck/internal/text"
)

// A checker returns the normal form of each value that it is given, sharing no
// memory with it, and notes its faults.
type checker struct{ fault.Log }

func (c *checker) words(at fault.Path, list []string, f form) []string {
	return c.list(at, list, func(at fault.Path, typed string) string { return c.word(at, typed, f) })
}

// list checks each entry, and keeps the first of those that come out equal.
func (c *checker) list(at fault.Path, list []string, check func(fault.Path, string) string) []string {
	var distinct []string
	seen := map[string]bool{}
	for i, typed := range list {
		if strings.TrimSpace(typed) == "" {
			c.Fail(at.Index(i), fault.EmptyEntry, "fill it in or remove it")
		}
		typed = check(at.Index(i), typed)
		if !seen[typed] {
			seen[typed] = true
			distinct = append(distinct, typed)
		}
	}
	return distinct
}

// oneOf checks an optional value of an enumeration.
func oneOf[S ~string](c *checker, at fault.Path, value S, allowed []S) S {
	word := S(text.Fold(string(value)))
	if word != "" && !slices.Contains(allowed, word) {
		c.Fail(at, "unknown value "+fault.Quote(string(value)), fault.Choices(string(word), plain(allowed)))
	}
	return word
}

func plain[S ~string](words []S) []string {
	texts := make([]string, len(words))
	for i, word := range words {
		texts[i] = string(word)
	}
	return texts
}

func (c *checker) someOf(at fault.Path, list, allowed []string) []string {
	return c.list(at, list, func(at fault.Path, typed string) string { return oneOf(c, at, typed, allowed) })
}

// text checks one line of free text.
func (c *checker) text(at fault.Path, typed string, longest int) string {
	typed = strings.TrimSpace(typed)
	if !utf8.ValidString(typed) || strings.ContainsFunc(typed, unicode.IsControl) {
		c.Fail(at, fault.Quote(typed)+" holds a control character", "keep it to one line of plain text")
	}
	if length := utf8.RuneCountInString(typed); length > longest {
		c.Fail(at, fmt.Sprintf("%s is %d characters long", fault.Quote(typed), length),
			fmt.Sprintf("shorten it to %d", longest))
	}
	return typed
}

func (c *checker) name(at fault.Path, name string) string {
	name = strings.TrimSpace(name)
	if name != "" {
		c.Report(at, badName(name))
	}
	return name
}

// EC2 allows 50 tags on a resource; the rest are kept for zonedeck's own.
const (
	maxTags     = 40
	maxTagKey   = 127
	maxTagValue = 256
)

func (c *checker) tags(at fault.Path, tags map[string]string) map[string]string {
	if len(tags) == 0 {
		return nil
	}
	if len(tags) > maxTags {
		c.Fail(at, fmt.Sprintf("%d tags are too many", len(tags)), fmt.Sprintf("keep to %d", maxTags))
	}
	checked := make(map[string]string, len(tags))
	for _, typed := range slices.Sorted(maps.Keys(tags)) {
		at := at.Tag(typed)
		key := c.text(at, typed, maxTagKey)
		if key == "" {
			c.Fail(at, "a tag has no key", "give it one or remove it")
		}
		for _, prefix := range []string{"aws:", "zonedeck:"} {
			if strings.HasPrefix(text.Fold(key), prefix) {
				c.Fail(at, "tag keys that start with "+prefix+" are reserved", "choose another key")
			}
		}
		if _, repeated := checked[key]; repeated {
			c.Fail(at, "duplicate tag "+fault.Quote(key), "remove one of them")
		}
		checked[key] = c.text(at, tags[typed], maxTagValue)
	}
	return checked
}
