package why

import (
	"cmp"

	"github.com/corbel-iac/corbel/internal/diag"
	"github.com/corbel-iac/corbel/internal/program"
	"github.com/corbel-iac/corbel/internal/program/expr"
)

// argument is all that a body says of one attribute or kind of block.
type argument struct {
	parts []part
	pos   diag.Pos
}

func (r *round) arguments(declared *program.Resource) map[string]*argument {
	if r.bodies[declared] == nil {
		r.bodies[declared] = argumentsOf(declared.Body, declared.Pos)
	}
	return r.bodies[declared]
}

func argumentsOf(body expr.Body, pos diag.Pos) map[string]*argument {
	all := map[string]*argument{}
	for _, a := range body.Arguments {
		all[a.Name] = &argument{[]part{{a.Value, nil}}, cmp.Or(a.Pos, pos)}
	}
	for _, block := range body.Blocks {
		if all[block.Name] == nil {
			all[block.Name] = &argument{pos: cmp.Or(block.Pos, pos)}
		}
		all[block.Name].parts = append(all[block.Name].parts, partsOf(expr.Body{Blocks: []expr.Block{block}})...)
	}
	return all
}

func partsOf(body expr.Body) (parts []part) {
	for _, a := range body.Arguments {
		parts = append(parts, part{a.Value, nil})
	}
	for _, block := range body.Blocks {
		parts = append(append(parts, partsOf(block.Body)...), part{block.Label, nil})
		if block.Dynamic != nil {
			parts = append(parts, part{block.Dynamic.Over, shape})
		}
	}
	return parts
}
