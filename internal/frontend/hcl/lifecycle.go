package hcl

import (
	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"

	"github.com/corbel-iac/corbel/internal/addrs"
	"github.com/corbel-iac/corbel/internal/program"
	"github.com/corbel-iac/corbel/internal/program/expr"
)

func (s scope) lifecycle(b *block) program.Lifecycle {
	l := program.Lifecycle{
		CreateBeforeDestroy: s.flag(b, "create_before_destroy"), PreventDestroy: s.flag(b, "prevent_destroy"),
		Preconditions: s.conditions(b.all("precondition")),
	}
	if e := b.argument("ignore_changes"); e != nil && hcl.ExprAsKeyword(e) == "all" {
		l.IgnoreAllChanges = true
	} else {
		for _, item := range s.list(e) {
			l.IgnoreChanges = append(l.IgnoreChanges, s.ignored(item))
		}
	}
	for _, item := range s.list(b.argument("replace_triggered_by")) {
		if trigger, ok := s.trigger(s.native(item)); ok {
			l.ReplaceTriggeredBy = append(l.ReplaceTriggeredBy, trigger)
		}
	}
	s.hasSelf = true
	l.Postconditions = s.conditions(b.all("postcondition"))
	return l
}

func (s scope) ignored(e hcl.Expression) (path cty.Path) {
	if text, _ := quoted(e); text == "*" {
		s.errorf(posOf(e.Range()), "Write ignore_changes = all.", `"*" is not an attribute`)
		return nil
	}
	steps, problems := hcl.RelTraversalForExpr(s.unquoted(e))
	s.ok(problems)
	for _, step := range steps {
		if index, ok := step.(hcl.TraverseIndex); ok {
			path = path.Index(index.Key)
		} else {
			path = path.GetAttr(step.(hcl.TraverseAttr).Name)
		}
	}
	return path
}

// trigger reads a managed resource, a key that is a literal or the instance's own, and then a path of literals.
func (s scope) trigger(e hcl.Expression) (t program.Trigger, ok bool) {
	for tree := s.expr(e); ; {
		switch node := tree.(type) {
		case *expr.Attr:
			t.Path, tree = append(cty.GetAttrPath(node.Name), t.Path...), node.X
			continue
		case *expr.Index:
			_, picksInstance := node.X.(*expr.Ref)
			literal, isLiteral := node.Key.(*expr.Literal)
			switch tree, ok = node.X, true; {
			case picksInstance && isLiteral:
				t.Target.Key, ok = addrs.KeyOf(literal.Value)
			case picksInstance:
				t.Key, ok = node.Key, onlyOwnKey(node.Key)
			case isLiteral:
				t.Path = append(cty.IndexPath(literal.Value), t.Path...)
			default:
				ok = false
			}
			if ok {
				continue
			}
		case *expr.Ref:
			if t.Target.Resource = node.Resource.Unkeyed(); node.Resource.Mode == addrs.Managed {
				return t, true
			}
		}
		if tree != failed {
			s.errorf(posOf(e.Range()), "Its key may be a literal, each.key or count.index. For any other value, put it in a terraform_data and name that.",
				"replace_triggered_by takes a managed resource, one of its instances, or an attribute of one")
		}
		return t, false
	}
}

// onlyOwnKey reports whether e refers to nothing but each.key or count.index.
func onlyOwnKey(e expr.Expr) bool {
	only := true
	expr.Walk(e, func(e expr.Expr) bool {
		switch e := e.(type) {
		case *expr.Ref, *expr.Var, *expr.Named, *expr.ModuleRef:
			only = false
		case *expr.Symbol:
			only = only && e.Role != expr.EachValue && e.Role != expr.Self
		}
		return only
	})
	return only
}

func (s scope) conditions(blocks []*block) (conditions []program.Condition) {
	for _, b := range blocks {
		holds := b.argument("condition")
		if len(holds.Variables()) == 0 {
			s.errorf(posOf(holds.Range()), "", "the condition refers to nothing, so it checks nothing")
		}
		conditions = append(conditions, program.Condition{Holds: s.expr(holds), Message: s.expr(b.argument("error_message")), Pos: posOf(holds.Range())})
	}
	return conditions
}

// dependencies reads a block's depends_on.
func (s scope) dependencies(b *block) (dependencies []program.Dependency) {
	for _, item := range s.list(b.argument("depends_on")) {
		steps, problems := hcl.AbsTraversalForExpr(s.unquoted(item))
		if !s.ok(problems) || steps.RootName() == "each" || steps.RootName() == "count" {
			continue
		}
		d := program.Dependency{Pos: posOf(item.Range())}
		head, rest := s.maybe().head(steps)
		switch head := head.(type) {
		case *expr.Ref:
			d.Target.Resource, rest = head.Resource.Unkeyed(), withoutKey(rest)
		case *expr.ModuleRef:
			d.Target, rest = addrs.ModuleTarget(head.Module.Unkeyed()), withoutKey(rest)
		case *expr.Named:
			d.Value = head.Value
		default:
			// Nothing has to be made for a variable of the root module, or an output that does not exist.
			continue
		}
		if len(rest) > 0 {
			s.errorf(d.Pos, "Write "+spell(steps[:len(steps)-len(rest)])+".", "depends_on takes a whole object, not one of its attributes")
		}
		dependencies = append(dependencies, d)
	}
	return dependencies
}

func withoutKey(steps hcl.Traversal) hcl.Traversal {
	if _, ok := keyAt(steps, 0); ok {
		return steps[1:]
	}
	return steps
}
