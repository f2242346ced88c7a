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

func TestArithmeticOnVariablesIsTheSameFromASavedPlan(t *testing.T) {
	p := func(s *infra.Scope) {
		one := infra.Variable(s, "one", infra.Var[infra.Number]{Default: infra.Num(1)})
		three := infra.Variable(s, "three", infra.Var[infra.Number]{Default: infra.Num(3), Sensitive: true})
		third := infra.Add(s, "third", Data{Input: infra.AnyOf(infra.Div(one, three))})
		infra.Export(s, "third", third.Input)
	}
	s := newStack(t)
	assert.True(t, s.applySaved(p).Outputs["third"].IsMarked())
	s.converged(p)
}
