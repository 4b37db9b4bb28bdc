package spec

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

const emptyEntry = "the list has an empty entry"

// A checker returns the normal form of each value that it is given, sharing no
// memory with it, and notes its faults.
type checker struct{ faultLog }

// A form is the shape of some kind of word. Whether the thing exists is for AWS to say.
type form struct {
	noun, example string
	pattern       *regexp.Regexp
	keepsCase     bool
}

var (
	regionForm      = form{noun: "a region", example: "us-west-2", pattern: regexp.MustCompile(`^[a-z]+(-[a-z]+)+-\d+$`)}
	zoneForm        = form{noun: "a zone", example: "us-west-2b or usw2-az1", pattern: regexp.MustCompile(`^[a-z0-9][a-z0-9-]{0,62}$`)}
	typeForm        = form{noun: "an instance type", example: "g5.xlarge", pattern: regexp.MustCompile(`^[a-z0-9][a-z0-9_.-]{0,62}$`)}
	typeGlobForm    = form{noun: "an instance type or a pattern", example: "g5.xlarge or g5.*", pattern: regexp.MustCompile(`^[a-z0-9*.-]{1,63}$`)}
	familyForm      = form{noun: "an instance family", example: "c6i", pattern: zoneForm.pattern}
	acceleratorForm = form{noun: "an accelerator's name", example: "a10g", pattern: regexp.MustCompile(`^[a-z0-9][a-z0-9 _.-]{0,62}$`)}
	imageForm       = form{noun: "an AMI ID", example: "ami-0123456789abcdef0", pattern: regexp.MustCompile(`^ami-[a-z0-9-]{1,63}$`)}
	reservationForm = form{noun: "a capacity reservation's ID", example: "cr-0123456789abcdef0", pattern: regexp.MustCompile(`^cr-[a-z0-9-]{1,63}$`)}
	templateIDForm  = form{noun: "a launch template's ID", example: "lt-0123456789abcdef0", pattern: regexp.MustCompile(`^lt-[a-z0-9-]{1,63}$`)}
	versionForm     = form{noun: "a version", example: "3, $Latest or $Default", pattern: regexp.MustCompile(`^([0-9]{1,18}|\$?latest|\$?default)$`)}
	userForm        = form{noun: "a login name", example: "ubuntu", pattern: regexp.MustCompile(`^\w[\w.-]{0,31}$`), keepsCase: true}
)

// word checks an optional word.
func (c *checker) word(at path, text string, f form) string {
	word := fold(text)
	if f.keepsCase {
		word = strings.TrimSpace(text)
	}
	if word != "" && !f.pattern.MatchString(word) {
		c.fail(at, quote(text)+" is not "+f.noun, "write one such as "+f.example)
	}
	return word
}

func (c *checker) words(at path, list []string, f form) []string {
	return c.list(at, list, func(at path, text string) string { return c.word(at, text, f) })
}

// list checks each entry, and keeps the first of those that come out equal.
func (c *checker) list(at path, list []string, check func(path, string) string) []string {
	var distinct []string
	seen := map[string]bool{}
	for i, text := range list {
		if strings.TrimSpace(text) == "" {
			c.fail(at.index(i), emptyEntry, "fill it in or remove it")
		}
		if text = check(at.index(i), text); !seen[text] {
			seen[text] = true
			distinct = append(distinct, text)
		}
	}
	return distinct
}

// oneOf checks an optional value of an enumeration.
func oneOf[S ~string](c *checker, at path, value S, allowed []S) S {
	word := S(fold(string(value)))
	if word != "" && !slices.Contains(allowed, word) {
		c.fail(at, "unknown value "+quote(string(value)), choices(string(word), plain(allowed)))
	}
	return word
}

func (c *checker) someOf(at path, list, allowed []string) []string {
	return c.list(at, list, func(at path, text string) string { return oneOf(c, at, text, allowed) })
}

// text checks one line of free text.
func (c *checker) text(at path, text string, longest int) string {
	text = strings.TrimSpace(text)
	if !utf8.ValidString(text) || strings.ContainsFunc(text, unicode.IsControl) {
		c.fail(at, quote(text)+" holds a control character", "keep it to one line of plain text")
	}
	if length := utf8.RuneCountInString(text); length > longest {
		c.fail(at, fmt.Sprintf("%s is %d characters long", quote(text), length), fmt.Sprintf("shorten it to %d", longest))
	}
	return text
}

func (c *checker) name(at path, name string) string {
	if name = strings.TrimSpace(name); name != "" {
		c.report(at, badName(name))
	}
	return name
}

func negative[N int | float64](n N) *Error {
	if n >= 0 {
		return nil
	}
	return &Error{Cause: fmt.Sprintf("%v is negative", n), Advice: "use 0 or more"}
}

// EC2 allows 50 tags on a resource; the rest are kept for zonedeck's own.
const (
	maxTags     = 40
	maxTagKey   = 127
	maxTagValue = 256
)

func (c *checker) tags(at path, tags map[string]string) map[string]string {
	if len(tags) == 0 {
		return nil
	}
	if len(tags) > maxTags {
		c.fail(at, fmt.Sprintf("%d tags are too many", len(tags)), fmt.Sprintf("keep to %d", maxTags))
	}
	checked := make(map[string]string, len(tags))
	for _, typed := range slices.Sorted(maps.Keys(tags)) {
		at := at.tag(typed)
		key := c.text(at, typed, maxTagKey)
		if key == "" {
			c.fail(at, "a tag has no key", "give it one or remove it")
		}
		for _, prefix := range []string{"aws:", "zonedeck:"} {
			if strings.HasPrefix(fold(key), prefix) {
				c.fail(at, "tag keys that start with "+prefix+" are reserved", "choose another key")
			}
		}
		if _, repeated := checked[key]; repeated {
			c.fail(at, "duplicate tag "+quote(key), "remove one of them")
		}
		checked[key] = c.text(at, tags[typed], maxTagValue)
	}
	return checked
}
