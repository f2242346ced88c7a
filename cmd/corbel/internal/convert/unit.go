package convert

import (
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/corbel-iac/corbel/cmd/corbel/internal/convert/proof"
	"github.com/corbel-iac/corbel/internal/addrs"
	"github.com/corbel-iac/corbel/internal/program"
	"github.com/corbel-iac/corbel/internal/program/expr"
)

// directory is the source of one module, however often it is called.
type directory struct {
	// Module is its first call, which stands for all.
	*program.Module
	calls []*program.Module
	// name and place are those of its Go package. The root's place is ".".
	name, place string
	files       []*sourceFile
	units       []*unit
	byAddress   map[string]*unit
	backends    []hcl.Body
	// kept says why it stays HCL as a whole, and is empty if it does not.
	kept string
}

func (d *directory) isRoot() bool { return d.Parent == nil }

// source is what was loaded.
func (d *directory) source() *program.Source {
	if d.isRoot() {
		return d.Included[0]
	}
	return d.Source
}

// unit is a block, or one local: the least that is either Go or HCL.
type unit struct {
	// kind is the block's, or "local". address is how its module spells it, or else describes it.
	kind, name, address string
	// pieces has the declaration, and then its overrides.
	pieces []piece

	// At most one of these is set, but for an input, which has a value and a variable.
	resource *program.Resource
	value    *program.Value
	variable *program.Variable
	output   *program.Output
	provider *program.Provider
	call     *program.Module
	check    *program.Check
	imported *program.Import

	// kept says why it stays HCL, and is empty if it does not.
	kept string
	// named tells that a local keeps its name in the graph, and is not just a Go variable.
	named bool
	// verbatim holds the arguments whose expressions are written as HCL, or everything.
	verbatim map[string]bool
}

// everything stands for all the arguments of a unit.
const everything = "*"

func (u *unit) file() *sourceFile { return u.pieces[0].file }

// attribute returns a setting of the block as it is written last, or else nil.
func (u *unit) attribute(name string) hcl.Expression {
	for _, p := range slices.Backward(u.pieces) {
		content, _, _ := p.body.PartialContent(&hcl.BodySchema{Attributes: []hcl.AttributeSchema{{Name: name}}})
		if found := content.Attributes[name]; found != nil {
			return found.Expr
		}
	}
	return nil
}

// expressions lists all that the unit holds. Some may be nil.
func (u *unit) expressions(c *program.Config) (all []expr.Expr) {
	body := func(b expr.Body) { b.Each(func(_ string, e expr.Expr) { all = append(all, e) }) }
	conditions := func(lists ...[]program.Condition) {
		for _, condition := range slices.Concat(lists...) {
			all = append(all, condition.Holds, condition.Message)
		}
	}
	switch {
	case u.resource != nil:
		r := u.resource
		all = append(all, r.Count, r.ForEach, r.Enabled)
		if body(r.Body); r.Module.Parent == nil {
			all = append(all, r.ProviderKey)
		}
		conditions(r.Lifecycle.Preconditions, r.Lifecycle.Postconditions)
		for _, p := range r.Provisioners {
			body(p.Body)
		}
		for _, trigger := range r.Lifecycle.ReplaceTriggeredBy {
			all = append(all, &expr.Ref{Resource: trigger.Target.Resource.Declaration()})
		}
		all = append(all, dependedOn(r.DependsOn)...)
	case u.variable != nil:
		conditions(u.variable.Validations)
		if u.check != nil {
			conditions(u.check.Asserts)
		}
	case u.value != nil:
		all = append(dependedOn(u.value.DependsOn), u.value.Expr)
		conditions(u.value.Preconditions)
	case u.output != nil:
		all = append(dependedOn(u.output.DependsOn), u.output.Value)
		conditions(u.output.Preconditions)
	case u.provider != nil:
		body(u.provider.Body)
		all = append(all, u.provider.ForEach)
	case u.call != nil:
		all = append(dependedOn(u.call.DependsOn), u.call.Count, u.call.ForEach, u.call.Enabled)
		for _, input := range inputsOf(c, u.call) {
			all = append(all, input.Expr)
		}
		// The keys in its providers lie with the resources that get them.
		for _, r := range c.Resources {
			if r.ProviderKey != nil && r.Provider.Addr.Module.Call() == u.call.Parent.Addr && u.call.Addr.Contains(r.Addr.Module) {
				all = append(all, r.ProviderKey)
			}
		}
	case u.check != nil:
		if conditions(u.check.Asserts); u.check.Data != nil {
			all = append(all, (&unit{resource: u.check.Data}).expressions(c)...)
		}
	case u.imported != nil:
		all = append(slices.Clone(u.imported.Keys), u.imported.ID, u.imported.ForEach)
		if to := u.imported.To.Declaration(); to.Module == addrs.Root {
			all = append(all, &expr.Ref{Resource: to})
		}
	}
	return all
}

func dependedOn(dependencies []program.Dependency) (references []expr.Expr) {
	for _, d := range dependencies {
		switch {
		case d.Value != addrs.Value{}:
			references = append(references, &expr.Named{Value: d.Value})
		case d.Target.IsModule():
			references = append(references, &expr.ModuleRef{Module: d.Target.Resource.Module.Call()})
		default:
			references = append(references, &expr.Ref{Resource: d.Target.Resource.Declaration()})
		}
	}
	return references
}

func inputsOf(c *program.Config, m *program.Module) (values []*program.Value) {
	for _, v := range c.Values {
		if v.Module == m && v.Addr.Kind == addrs.Input {
			values = append(values, v)
		}
	}
	return values
}

// target returns the unit that a reference names, or nil for any other node.
func (d *directory) target(e expr.Expr) *unit {
	switch e := e.(type) {
	case *expr.Ref:
		return d.byAddress[e.Resource.Local()]
	case *expr.Var:
		if !d.isRoot() { // It stands for a secret.
			return nil
		}
		return d.byAddress["var."+e.Name]
	case *expr.ModuleRef:
		return d.byAddress[proof.ModuleName(e.Module)]
	case *expr.Named:
		if e.Value.Kind == addrs.Result {
			return d.byAddress[proof.ModuleName(e.Value.Module)]
		}
		return d.byAddress[e.Value.Kind.String()+"."+e.Value.Name]
	default:
		return nil
	}
}

// referred lists the units that some expressions name.
func (d *directory) referred(exprs ...expr.Expr) (units []*unit) {
	for _, e := range exprs {
		proof.Contains(e, func(e expr.Expr) bool {
			if u := d.target(e); u != nil && !slices.Contains(units, u) {
				units = append(units, u)
			}
			return false
		})
	}
	return units
}

// providers lists the configurations that a block names: under "" that of a resource, and for a call under the module's names.
func (u *unit) providers() map[string]string {
	named := map[string]string{}
	if u.resource != nil && u.attribute("provider") != nil {
		named[""] = providerName(u.attribute("provider"))
	}
	if u.call != nil && u.attribute("providers") != nil {
		pairs, _ := hcl.ExprMap(u.attribute("providers")) // The loader has accepted it.
		for _, pair := range pairs {
			named[dotted(pair.Key)] = providerName(pair.Value)
		}
	}
	return named
}

// providerName leaves out the key of an instance.
func providerName(e hcl.Expression) string {
	if index, computed := e.(*hclsyntax.IndexExpr); computed {
		e = index.Collection
	}
	name, _, _ := strings.Cut(dotted(e), "[")
	return name
}

// dotted spells a reference that is written bare, or in quotes.
func dotted(e hcl.Expression) string {
	steps, problems := hcl.AbsTraversalForExpr(e)
	if problems.HasErrors() {
		text, _ := e.Value(nil)
		return text.AsString()
	}
	var spelled strings.Builder
	for _, step := range steps {
		switch step := step.(type) {
		case hcl.TraverseRoot:
			spelled.WriteString(step.Name)
		case hcl.TraverseAttr:
			spelled.WriteString("." + step.Name)
		case hcl.TraverseIndex:
			key, _ := addrs.KeyOf(step.Key)
			spelled.WriteString(key.String())
		}
	}
	return spelled.String()
}
