package golang

import (
	"github.com/corbel-iac/corbel/internal/addrs"
	"github.com/corbel-iac/corbel/internal/diag"
	"github.com/corbel-iac/corbel/internal/frontend/golang/govalue"
	"github.com/corbel-iac/corbel/internal/program"
	"github.com/corbel-iac/corbel/internal/program/expr"
)

// ImportEach declares that the instances of a ForEach adopt the objects whose IDs a map has under their keys.
func (s *Scope) ImportEach(instances, ids expr.Expr) {
	p, pos := s.program, s.declare("an import")
	if govalue.IsUnset(ids) {
		return
	}
	if govalue.MayBeNull(ids) {
		ids = govalue.Call("merge", ids, &expr.Object{})
	}
	present := govalue.NewLoop(p.closed(ids, pos))
	present.ResultKey, present.Result = present.Key, present.Value
	present.If = &expr.Binary{Op: "!=", X: present.Value, Y: expr.Null, Pos: pos}
	p.later = append(p.later, func() {
		target, ok := p.wholeInstance(instances)
		if !ok || target.Key != addrs.NoKey || p.config.ByAddr[target.Resource.Declaration()].ForEach == nil {
			p.report(diag.Errorf(pos, "ImportEach is not given the instances of a resource").Mend("Pass what ForEach returned."))
			return
		}
		p.config.Imports = append(p.config.Imports, program.Import{
			To: addrs.Instance(target), ForEach: present, Pos: pos,
			Keys: append(make([]expr.Expr, len(target.Resource.Module.Steps())), &expr.Symbol{Role: expr.EachKey, Of: present, Pos: pos}),
			ID:   &expr.Symbol{Role: expr.EachValue, Of: present, Pos: pos},
		})
	})
}
