package link

import (
	"maps"
	"slices"

	"github.com/corbel-iac/corbel/internal/addrs"
	"github.com/corbel-iac/corbel/internal/diag"
	"github.com/corbel-iac/corbel/internal/program"
	"github.com/corbel-iac/corbel/internal/program/expr"
	"github.com/corbel-iac/corbel/internal/suggest"
)

// provisioners makes a resource depend on what they refer to. One without instances may name itself in place of self.
func (l *linker) provisioners(r *program.Resource) {
	var withSelf func(e expr.Expr) expr.Expr
	withSelf = func(e expr.Expr) expr.Expr {
		if ref, ok := e.(*expr.Ref); ok && ref.Resource == r.Addr && !r.Repeats() {
			return &expr.Symbol{Role: expr.Self}
		}
		return expr.Rewrite(e, withSelf)
	}
	for _, p := range r.Provisioners {
		for i := range p.Body.Arguments {
			argument := &p.Body.Arguments[i]
			argument.Value = withSelf(argument.Value)
			l.references(r.Node, argument.Value, "provisioner."+argument.Name, p.Pos)
		}
	}
}

func checkProvisioners(c *program.Config) (problems diag.List) {
	check := func(resource addrs.Declaration, provisioners []program.Provisioner) {
		for _, p := range provisioners {
			problems = append(problems, checkProvisioner(p).At(p.Pos, resource.String())...)
		}
	}
	for _, r := range c.Resources {
		check(r.Addr, r.Provisioners)
	}
	for _, removal := range c.Removals {
		check(removal.Resource, removal.Provisioners)
		if r := c.ByAddr[removal.Resource]; r != nil {
			problems = append(problems, diag.Errorf(r.Pos, "%s is removed, but still declared", r.Addr).Mend("Remove the declaration."))
		}
	}
	return problems
}

func checkProvisioner(p program.Provisioner) (problems diag.List) {
	for _, argument := range p.Body.Arguments {
		if program.LocalExec.Attributes[argument.Name] == nil {
			problems = append(problems, diag.Errorf(p.Pos, "local-exec has no argument %q", argument.Name).
				Mend("%s", suggest.DidYouMean(argument.Name, maps.Keys(program.LocalExec.Attributes))))
		}
	}
	for _, block := range p.Body.Blocks {
		problems = append(problems, diag.Errorf(p.Pos, "local-exec has no block %q", block.Name))
	}
	if !slices.ContainsFunc(p.Body.Arguments, func(a expr.Argument) bool { return a.Name == "command" }) {
		problems = append(problems, diag.Errorf(p.Pos, "local-exec needs a command"))
	}
	return problems
}
