package yamldoc

import (
	"encoding/json"
	"fmt"
	"regexp"
	"strconv"
	"unicode/utf8"
)

var jsonString = regexp.MustCompile(`"(?:[^"\\]|\\.)*"`)

// respellJSON rids a JSON file of the escapes that the YAML parser refuses: \/ and
// surrogate pairs. Padding keeps every value in its column, where the editor looks for it.
func respellJSON(text []byte) []byte {
	if !json.Valid(text) {
		return text
	}
	return jsonString.ReplaceAllFunc(text, func(written []byte) []byte {
		var value string
		if !utf8.Valid(written) || json.Unmarshal(written, &value) != nil {
			return written
		}
		quoted, width := strconv.Quote(value), utf8.RuneCount(written)
		if utf8.RuneCountInString(quoted) > width {
			return written
		}
		return fmt.Appendf(nil, "%-*s", width, quoted)
	})
}
