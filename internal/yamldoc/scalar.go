package yamldoc

import (
	"encoding"
	"errors"
	"math"
	"reflect"
	"strconv"

	"github.com/zonedeck/zonedeck/internal/fault"
	"github.com/zonedeck/zonedeck/internal/text"
)

func (d *Decoder) scalar(typed string, at fault.Path, into reflect.Value) {
	if u, ok := into.Addr().Interface().(encoding.TextUnmarshaler); ok {
		if err, failed := errors.AsType[*fault.Error](u.UnmarshalText([]byte(typed))); failed {
			d.Report(at, err)
		}
		return
	}
	switch into.Kind() {
	case reflect.Bool:
		value, ok := truths[text.Fold(typed)]
		if !ok {
			d.Fail(at, fault.Quote(typed)+" is not a yes or a no", "write true or false")
		}
		into.SetBool(value)
	case reflect.Int:
		value, ok := parseNumber(typed)
		if !ok || value != math.Trunc(value) {
			d.Fail(at, fault.Quote(typed)+" is not a whole number up to 2147483647",
				"write digits only, with no unit or separator")
			return
		}
		into.SetInt(int64(value))
	case reflect.Float64:
		value, ok := parseNumber(typed)
		if !ok {
			d.Fail(at, fault.Quote(typed)+" is not a number up to 2147483647", "write digits and a decimal point only")
			return
		}
		into.SetFloat(value)
	default:
		into.SetString(typed)
	}
}

var truths = map[string]bool{"true": true, "yes": true, "on": true, "false": false, "no": false, "off": false}

// parseNumber keeps to the 32 bits that EC2 takes.
func parseNumber(typed string) (float64, bool) {
	value, err := strconv.ParseFloat(typed, 64)
	return value, err == nil && math.Abs(value) <= math.MaxInt32
}
