package eval

import (
	"strings"

	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"

	"github.com/corbel-iac/corbel/internal/diag"
	"github.com/corbel-iac/corbel/internal/marks"
	"github.com/corbel-iac/corbel/internal/program"
	"github.com/corbel-iac/corbel/internal/program/funcs"
)

const violation = "a condition does not hold"

// IsViolation tells a condition that is false from one that could not be worked out.
func IsViolation(problem diag.Diagnostic) bool { return strings.HasPrefix(problem.Summary, violation) }

// Check reports the conditions that do not hold, each with its own message.
// known is false if any of them cannot be decided yet.
func (s Scope) Check(conditions []program.Condition) (known bool, problems diag.List) {
	known = true
	for _, condition := range conditions {
		decided, more := s.check(condition)
		known, problems = known && decided, append(problems, more.At(condition.Pos, "")...)
	}
	return known, problems
}

func (s Scope) check(condition program.Condition) (bool, diag.List) {
	value, problems := s.Value(condition.Holds)
	if problems != nil {
		return false, problems
	}
	value, _ = value.Unmark()
	holds, err := convert.Convert(value, cty.Bool)
	switch {
	case err != nil || holds.IsNull():
		return false, diag.List{{Summary: "a condition must be true or false"}}
	case !holds.IsKnown() || holds.True():
		return holds.IsKnown(), nil
	}
	value, problems = s.Value(condition.Message)
	failed := diag.Diagnostic{Summary: violation}
	switch message, err := convert.Convert(value, cty.String); {
	case value.ContainsMarked():
		failed.Detail = "Its message is withheld because it holds a sensitive value."
	case err == nil && message.IsKnown() && !message.IsNull():
		summary, detail, _ := strings.Cut(strings.TrimSpace(message.AsString()), "\n")
		failed.Summary, failed.Detail = failed.Summary+": "+summary, detail
	}
	return true, append(problems, failed)
}

// Variable converts the given value, or the default if that is cty.NilVal, to
// the variable's type, and marks it if the variable is sensitive. Check its
// Validations once the Values hold every variable.
func (s Scope) Variable(v *program.Variable, given cty.Value) (cty.Value, diag.List) {
	value, problems := s.variable(v, given)
	if problems != nil {
		value = cty.UnknownVal(v.Type.WithoutOptionalAttributesDeep())
	}
	if v.Sensitive {
		// The secrets in a default of Go's have marks of their own, which a given value and the export lack.
		if !v.Pos.IsHCL() {
			value, _ = value.UnmarkDeep()
		}
		value = value.Mark(marks.Sensitive)
	}
	if v.Ephemeral {
		value = value.Mark(marks.Ephemeral)
	}
	return value, problems.At(v.Pos, "var."+v.Name)
}

func (s Scope) variable(v *program.Variable, given cty.Value) (cty.Value, diag.List) {
	if v.NotNull && given.Type() != cty.NilType && given.IsNull() {
		if given = cty.NilVal; v.Default == nil {
			return cty.NilVal, diag.List{diag.Errorf(diag.Pos{}, "the value is null, but the variable is not nullable and has no default")}
		}
	}
	if given.Type() == cty.NilType {
		if v.Default == nil {
			return cty.NilVal, diag.List{diag.Errorf(v.Pos, "the variable has no value").
				Mend("Give it one with --var %s=VALUE, with --var-file, or in TF_VAR_%[1]s.", v.Name)}
		}
		var problems diag.List
		if given, problems = s.Value(v.Default); problems != nil {
			return cty.NilVal, problems
		}
	}
	given = v.Filled(given)
	bare, marked := given.UnmarkDeep()
	check := givenCheck{exact: v.Exact, secret: v.Hidden() || len(marked) > 0}
	if check.before(bare, v.Type, ""); check.problems != nil {
		return cty.NilVal, check.problems
	}
	value, err := convert.Convert(funcs.Gather(given, v.Type), v.Type)
	switch {
	case err == nil:
		converted, _ := value.UnmarkDeep()
		check.after(bare, converted, v.Type, "")
		return value, check.problems
	case v.Hidden() || given.ContainsMarked():
		return cty.NilVal, diag.List{diag.Errorf(v.Pos, "the value is not a valid %s", v.Type.FriendlyNameForConstraint()).Mend(withheld)}
	default:
		return cty.NilVal, diag.List{diag.Errorf(v.Pos, "the value is not a valid %s: %v", v.Type.FriendlyNameForConstraint(), err)}
	}
}
