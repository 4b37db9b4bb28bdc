package state

import (
	"github.com/go-json-experiment/json"
	jsonv1 "github.com/go-json-experiment/json/v1"
)

// dialect writes what encoding/json does, which is the released format. It reads that in half the time, since
// it neither checks all of the text first nor folds the case of names. Reading is nearly all that a listing costs.
var dialect = json.JoinOptions(jsonv1.DefaultOptionsV1(),
	jsonv1.ReportErrorsWithLegacySemantics(false), json.MatchCaseInsensitiveNames(false))

func marshal[T any](value T) ([]byte, error) { return json.Marshal(value, dialect) }

func unmarshal[T any](data []byte, value *T) error { return json.Unmarshal(data, value, dialect) }
