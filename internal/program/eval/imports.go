package eval

import (
	"github.com/zclconf/go-cty/cty"

	"github.com/corbel-iac/corbel/internal/addrs"
	"github.com/corbel-iac/corbel/internal/diag"
	"github.com/corbel-iac/corbel/internal/program"
	"github.com/corbel-iac/corbel/internal/program/expr"
)

// Import is one object to adopt.
type Import struct {
	Declared *program.Import
	To       addrs.Instance
	// Scope is where its ID or its identity is evaluated.
	Scope Scope
}

// Imports lists what a declaration imports. known is false while that cannot be told, and after an error.
func (s Scope) Imports(declared *program.Import) (imports []Import, known bool, problems diag.List) {
	instances, known, problems := s.expandImport(declared.ForEach)
	for _, instance := range instances {
		one := Import{Declared: declared, To: declared.To, Scope: s.Instance(instance)}
		if declared.Keys != nil {
			if one.To, known, problems = one.Scope.destination(declared); !known {
				return nil, false, about("to", problems)
			}
		}
		imports = append(imports, one)
	}
	return imports, known, problems
}

func (s Scope) expandImport(over expr.Expr) (instances []Instance, known bool, problems diag.List) {
	if over != nil {
		list, _ := s.Value(over) // Expand reports its problems.
		if t := list.Type(); isPlain(list) && (t.IsListType() || t.IsTupleType()) {
			for i, element := range list.AsValueSlice() {
				instances = append(instances, Instance{addrs.IntKey(i), element})
			}
			return instances, true, nil
		} else if !list.IsKnown() && !list.IsMarked() && (t.IsListType() || t.IsTupleType()) {
			return nil, false, nil
		}
	}
	return s.Expand(program.Repetition{ForEach: over})
}

func (s Scope) destination(declared *program.Import) (to addrs.Instance, known bool, problems diag.List) {
	to = declared.To
	steps := to.Resource.Module.Steps()
	to.Resource.Module = addrs.Root
	for i, step := range steps {
		key, known, problems := s.KeyOr(declared.Keys[i], step.Key())
		if !known {
			return to, false, problems
		}
		to.Resource.Module = to.Resource.Module.Child(step.Name, key)
	}
	to.Key, known, problems = s.KeyOr(declared.Keys[len(steps)], to.Key)
	return to, known, problems
}

// KeyOr evaluates the key of an instance. If e is nil, that is the literal.
func (s Scope) KeyOr(e expr.Expr, literal addrs.Key) (key addrs.Key, known bool, problems diag.List) {
	if e == nil {
		return literal, true, nil
	}
	value, problems := s.Value(e)
	if problems != nil || !value.IsKnown() {
		return addrs.NoKey, false, problems
	}
	if key, known = addrs.KeyOf(value); !known || value.Type() != cty.String && value.Type() != cty.Number {
		return addrs.NoKey, false, diag.List{{Summary: "an instance's key must be a string or a whole number, and not sensitive"}}
	}
	return key, true, nil
}
