package yamldoc

import (
	"regexp"
	"sort"
	"strconv"
	"strings"

	"github.com/zonedeck/zonedeck/internal/fault"
)

const noBreakSpace = "\u00a0"

var (
	gluedValue    = regexp.MustCompile(`(?m)^[ -]*\w+:[^\s/]`)
	syntaxMessage = regexp.MustCompile(`(?s)^(?:yaml: )?(?:line (\d+): )?(.*)$`)
	// lineBreak matches all that the YAML parser counts as one.
	lineBreak = regexp.MustCompile(`\r\n|[\r\n\x{85}\x{2028}\x{2029}]`)
)

// lineStarts returns the offset of each line, and then the length of the text.
func lineStarts(text []byte) []int {
	starts := []int{0}
	for _, span := range lineBreak.FindAllIndex(text, -1) {
		starts = append(starts, span[1])
	}
	return append(starts, len(text))
}

func syntaxError(err error, text []byte) *fault.Error {
	m := syntaxMessage.FindStringSubmatch(err.Error())
	e := fault.New("not valid YAML: "+fault.Shorten(m[2]), "check the indentation, quotes and brackets")
	e.Line, _ = strconv.Atoi(m[1]) // 0 if the message has none

	// Finding the exact line takes several more parses, which only a small file is worth.
	const mostBytesToSearch = 64 << 10
	var previous, line string
	if len(text) <= mostBytesToSearch {
		e.Line, previous, line = firstFailingLine(err, text)
	}
	switch {
	case strings.Contains(m[2], "UTF-8") || strings.Contains(m[2], "control characters"):
		e.Advice = "save the file as plain UTF-8 text"
	case strings.HasPrefix(strings.TrimLeft(line, " "), "\t"):
		e.Advice = "indent with spaces, not tabs"
	case strings.Contains(previous+line, noBreakSpace):
		e.Advice = "replace the no-break space on this line or the one before with a plain one"
	case strings.HasPrefix(line, "```"):
		e.Advice = "remove the Markdown fence around the file"
	case variable.MatchString(line):
		// The braces of ${NAME} break a [list] or a {mapping}.
		found := unfilled(line)
		found.Line = e.Line
		return found
	case gluedValue.MatchString(previous + line):
		e.Advice = "on this line or the one before, " + colonAdvice
	}
	return e
}

// firstFailingLine finds the shortest start of text that fails as the whole does.
// The parser itself names the start of the enclosing block, or no line at all.
func firstFailingLine(err error, text []byte) (number int, previous, line string) {
	starts := lineStarts(text)
	i := sort.Search(len(starts)-2, func(i int) bool {
		_, partErr := parseDocuments(text[:starts[i+1]])
		return partErr != nil && partErr.Error() == err.Error()
	})
	return i + 1, string(text[starts[max(i-1, 0)]:starts[i]]), string(text[starts[i]:starts[i+1]])
}
