package engine_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/corbel-iac/corbel/infra"
)

func TestArithmeticOnAResultIsTheSameInEveryRun(t *testing.T) {
	// Functions give numbers of 53 and 64 bits, and a state gives them back with 512.
	p := func(s *infra.Scope) {
		kept := func(name string, n infra.Number) infra.Number {
			return infra.As[infra.Number](infra.Add(s, name, Data{Input: infra.AnyOf(n)}).Input)
		}
		logarithm, three := kept("logarithm", infra.Log(3, 2)), kept("three", infra.Length(str("abc")))
		infra.Export(s, "sum", kept("sum", infra.Plus(logarithm, 7)))
		kept("third", infra.Div(infra.Length(str("a")), three))
	}
	s := newStack(t)
	assert.Equal(t, "8.584962500721156", s.apply(p).Outputs["sum"].AsBigFloat().Text('f', 15))
	s.converged(p)
}
