package eval

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/zclconf/go-cty/cty"

	"github.com/corbel-iac/corbel/internal/program"
)

func TestAGivenValueIsNotChangedInSilence(t *testing.T) {
	database := cty.ObjectWithOptionalAttrs(
		map[string]cty.Type{"deletion_protection": cty.Bool, "size": cty.Number, "extra": cty.DynamicPseudoType},
		[]string{"deletion_protection", "size", "extra"})
	for _, c := range []struct {
		t           cty.Type
		given, want string
	}{
		{database, `{deletion_protecton = true}`, "var.v: the object has no field \"deletion_protecton\"\n  Did you mean \"deletion_protection\"?"},
		{cty.Map(cty.List(database)), `{a = [{}, {colour = 1}]}`, "[\"a\"][1]: the object has no field \"colour\"\n  Its fields are deletion_protection, extra, size."},
		{cty.List(database), `[{extra = 1}, {extra = "x"}]`, `this number would become a string`},
		{cty.List(database), `[{extra = 1, size = "2"}, {extra = 2}]`, ""},
		{cty.DynamicPseudoType, `[1, "x", {a = true}]`, ""},
		{cty.Number, `"1e999999"`, "a number is out of range"},
		{cty.Number, `"1e-99999999"`, "a number is out of range"},
		{cty.Number, `"Inf"`, "a number is infinite"},
		{cty.Number, `"` + strings.Repeat("1", 20_000) + `"`, "more than 10000 digits"},
		{cty.List(database), `[{size = "-inf"}]`, "[0].size: a number is infinite"},
		{cty.String, `1e999999`, "a number is out of range"},
		{cty.String, `"1e999999"`, ""},
		{cty.Number, `"x"`, "not a valid number"},
	} {
		_, problems := evaluator.Scope(Unknowns{}).Variable(&program.Variable{Name: "v", Type: c.t, Exact: true}, valueOf(t, c.given))
		if c.want == "" {
			assert.Empty(t, problems, c.given)
		} else {
			assert.ErrorContains(t, problems.Err(), c.want)
		}
	}
	_, problems := evaluator.Scope(Unknowns{}).Variable(&program.Variable{Type: cty.Map(database), Sensitive: true, Exact: true}, valueOf(t, `{hunter2 = {hunter2 = 1}}`))
	assert.ErrorContains(t, problems.Err(), "a field that the object lacks")
	assert.NotContains(t, problems.Error(), "hunter2")
	_, problems = evaluator.Scope(Unknowns{}).Variable(&program.Variable{Type: database}, valueOf(t, `{colour = 1}`))
	assert.Empty(t, problems, "a variable of HCL drops the field")
}
