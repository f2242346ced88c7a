package funcs

import (
	"cmp"
	"fmt"
	"time"

	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function"
)

var timeCompare = plain(cty.Number, func(args []cty.Value) (cty.Value, error) {
	var times [2]time.Time
	for i, arg := range args {
		var err error
		if times[i], err = time.Parse(time.RFC3339, arg.AsString()); err != nil {
			return cty.NilVal, function.NewArgError(i, fmt.Errorf("not an RFC 3339 timestamp: %w", err))
		}
	}
	return cty.NumberIntVal(int64(times[0].Compare(times[1]))), nil
}, stringParameters("timestamp_a", "timestamp_b")...)

func spellTime(t time.Time) cty.Value { return cty.StringVal(t.UTC().Format(time.RFC3339)) }

func timestamp(r Run) function.Function {
	return plain(cty.String, func([]cty.Value) (cty.Value, error) { return spellTime(cmp.Or(r.Now, time.Now())), nil })
}

func planTimestamp(r Run) function.Function {
	return plain(cty.String, func([]cty.Value) (cty.Value, error) {
		if r.Planned.IsZero() {
			return cty.UnknownVal(cty.String), nil
		}
		return spellTime(r.Planned), nil
	})
}
