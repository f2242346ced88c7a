package eval

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/zclconf/go-cty/cty"
	"golang.org/x/crypto/bcrypt"

	"github.com/corbel-iac/corbel/internal/addrs"
	"github.com/corbel-iac/corbel/internal/program"
)

func applied(t *testing.T, text string) cty.Value {
	t.Helper()
	value, problems := evaluator.Applying().Scope(Unknowns{}).Value(parse(t, text))
	require.Empty(t, problems, text)
	return value
}

func TestImpureFunctionsHaveResultsWhenApplying(t *testing.T) {
	now, err := time.Parse(time.RFC3339, applied(t, `timestamp()`).AsString())
	require.NoError(t, err)
	assert.WithinDuration(t, time.Now(), now, time.Hour)
	assert.NoError(t, bcrypt.CompareHashAndPassword([]byte(applied(t, `bcrypt("word", 4)`).AsString()), []byte("word")))
	assert.False(t, valueOf(t, `templatefile("templates/chance.tftpl", {})`).IsKnown())
}

func TestEachInstanceAndTurnHasItsOwnImpureResult(t *testing.T) {
	for _, text := range []string{
		`uuid()`, `upper("a${core::uuid()}")`, `try(bcrypt("a", 4), "")`, `lookup({a = uuid()}, "a")`,
		`templatestring("a$${uuid()}", {})`, `lower(templatefile("templates/chance.tftpl", {}))`,
	} {
		scope, e, seen := evaluator.Applying().Scope(Unknowns{}), parse(t, text), map[string]bool{}
		for i := range 3 {
			value, problems := scope.Instance(Instance{Key: addrs.IntKey(i)}).Value(e)
			require.Empty(t, problems, text)
			seen[value.AsString()] = true
		}
		assert.Len(t, seen, 3, text)
		assert.Equal(t, 3, applied(t, `toset([for n in [1, 2, 3] : `+text+`])`).LengthInt(), text)
	}
}

func TestPlanTimestampIsThatOfTheFirstRound(t *testing.T) {
	first := time.Date(2030, 1, 2, 4, 4, 5, 0, time.FixedZone("", 3600))
	value, _ := New("").Planning(first).Applying().Planning(first.Add(time.Hour)).Scope(Unknowns{}).Value(parse(t, `plantimestamp()`))
	assert.Equal(t, cty.StringVal("2030-01-02T03:04:05Z"), value)
	value, _ = New("").Scope(Unknowns{}).Value(parse(t, `plantimestamp()`))
	assert.False(t, value.IsKnown())
}

func TestKeysCannotBeImpure(t *testing.T) {
	expand := func(text string) (bool, error) {
		_, known, problems := evaluator.Scope(Unknowns{}).Expand(program.Repetition{ForEach: parse(t, text)})
		return known, problems.Err()
	}
	_, err := expand(`toset([uuid()])`)
	assert.ErrorContains(t, err, "no result until the plan is applied")
	known, err := expand(`{a = uuid()}`)
	assert.True(t, known && err == nil, err)
	known, err = expand(`{for k in local.later : k => uuid()}`)
	assert.True(t, !known && err == nil, err)
}
