package convert

import (
	"cmp"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/corbel-iac/corbel/cmd/corbel/internal/convert/proof"
	"github.com/corbel-iac/corbel/internal/addrs"
	"github.com/corbel-iac/corbel/internal/program"
	"github.com/corbel-iac/corbel/internal/program/expr"
)

// statement is the Go of one unit.
type statement struct {
	*unit
	comment string
	// before and after are whole statements. The code between them may be assigned to the variable.
	before string
	after  []string
	code
	variable string
}

func (p *printer) statement(u *unit) statement {
	p.unit, p.forEach, p.before = u, nil, ""
	s := statement{unit: u, comment: p.leading(u)}
	if p.picksInstance(u) {
		s.code = p.refuse("Go cannot pick an instance of a provider")
		return s
	}
	switch u.kind {
	case "variable":
		if p.isRoot() {
			s.code = p.rootVariable(u.variable)
		}
	case "local":
		s.code = p.local(u)
	case "provider":
		s.code = p.configuration(u)
	case "resource", "data", "ephemeral":
		s.code = p.resource(u.resource)
	case "module":
		s.code = p.moduleCall(u.call)
	case "output":
		s.code = p.output(u)
	default:
		s.text = p.remark(u)
	}
	if s.variable = p.variables[u]; s.variable != "" {
		p.handles[u] = code{text: s.variable, t: s.t, sure: s.sure}
	}
	if u.kind == "variable" {
		s.after = p.validations(u, p.handles[u].text)
	}
	s.comment, s.before = s.comment+p.within(u), p.before
	return s
}

// within returns the comments in a unit that have found no better place.
func (p *printer) within(u *unit) (comments string) {
	for _, piece := range u.pieces {
		comments += p.take(piece.file, piece.span.Start.Line, piece.span.End.Line)
	}
	return strings.ReplaceAll(comments, "\n\n", "\n")
}

func (p *printer) local(u *unit) code {
	c := p.argument("value", u.value.Expr, nil, proof.Use{})
	if u.named {
		return code{text: "tf.Local(s, " + strconv.Quote(u.name) + ", " + c.text + ")", t: c.t}
	}
	return c
}

// picksInstance reports whether a block names a provider that has for_each.
func (p *printer) picksInstance(u *unit) bool {
	for _, name := range u.providers() {
		if named := p.byAddress["provider."+name]; named != nil && named.provider.ForEach != nil {
			return true
		}
	}
	return false
}

func (p *printer) configuration(u *unit) code {
	if u.provider.ForEach != nil {
		p.keepStatics(u)
		return p.refuse("the state knows its instances by keys, which Go's aliases lack")
	}
	pkg, block := p.packageOf(u.provider.Requirement), p.schemas[proof.ProviderKey(u.provider.Requirement)]
	settings := p.body(block.Resolve(u.provider.Body), pkg.settings, block, "")
	if alias := u.provider.Addr.Alias; alias != "" {
		return code{text: fmt.Sprintf("infra.Alias(s, %q, %s)", alias, settings), t: pointerTo(pkg.settings)}
	}
	return code{text: "infra.Configure(s, " + settings + ")", t: pointerTo(pkg.settings)}
}

// output writes the Export of the root module's, and for any other the value of its field.
func (p *printer) output(u *unit) code {
	var o program.Output
	if p.isRoot() {
		o = *u.output
	} else {
		o = program.Output{Value: u.value.Expr, Sensitive: u.value.Sensitive, Preconditions: u.value.Preconditions, DependsOn: u.value.DependsOn}
	}
	for _, setting := range []string{"depends_on", "deprecated", "ephemeral"} {
		if u.attribute(setting) != nil {
			return p.refuse("Go's outputs have no %s", setting)
		}
	}
	if o.Preconditions != nil {
		return p.refuse("Go's outputs have no precondition")
	}
	var c code
	if p.isRoot() && isCollection(o.Value) && !p.isVerbatim("value") {
		c.plain = p.dynamic(o.Value, proof.Use{})
		c.text, c.t = "infra.AnyOf("+c.plain+")", anyType
	} else {
		c = p.argument("value", o.Value, nil, proof.Use{})
	}
	if o.Sensitive && argumentsOf(o.Value, "sensitive", 1) == nil {
		if !c.t.value() {
			c = code{text: "infra.AnyOf(" + c.text + ")", t: anyType}
		}
		c = code{text: "tf.Sensitive(" + c.text + ")", t: c.t}
	}
	if !p.isRoot() {
		return c
	}
	var options []string
	if o.Description != "" {
		options = []string{"infra.Description(" + quote(o.Description) + ")"}
	}
	return code{text: declaration("infra.Export", []string{"s", strconv.Quote(o.Name), c.bare()}, options)}
}

// remark writes the blocks that nothing refers to.
func (p *printer) remark(u *unit) string {
	switch u.kind {
	case "moved":
		if from := dotted(u.attribute("from")); !strings.HasPrefix(from, "data.") && !strings.Contains(from, ".data.") {
			return fmt.Sprintf("infra.Moved(s, %s, %s)", quote(from), quote(dotted(u.attribute("to"))))
		}
		return p.refuse("Go does not move data sources").text
	case "removed":
		from := dotted(u.attribute("from"))
		if find(p.original.Forgets, func(f program.Forget) bool {
			return f.Target.String() == string(p.Addr.Unkeyed().Join(addrs.Module(from)))
		}).Pos.Line != 0 {
			return "infra.Forget(s, " + quote(from) + ")"
		}
		return p.refuse("in Go, what is not declared is destroyed without a block, and without provisioners").text
	case "import":
		return p.importing(u.imported)
	case "check":
		if u.check.Data != nil || len(u.check.Asserts) != 1 {
			return p.refuse("Go's checks have one assertion, and no data source").text
		}
		return declaration("infra.Check", []string{"s", strconv.Quote(u.name)}, []string{p.holds(u.check.Asserts[0]), p.message(u.check.Asserts[0])})
	case "encryption":
		p.keepStatics(u)
		return p.refuse("the state must open with the very same keys").text
	default:
		return p.refuse("Go has no %s block", u.kind).text
	}
}

var static = regexp.MustCompile(`\b(var|local)\.[\pL\pN_-]+`)

// keepStatics leaves in HCL the variables and locals that a unit needs before there is a graph.
func (p *printer) keepStatics(u *unit) {
	for _, piece := range u.pieces {
		text := piece.span.SliceBytes(piece.file.text)
		if piece.file.isJSON {
			text = piece.json()
		}
		for _, address := range static.FindAll(text, -1) {
			if needed := p.byAddress[string(address)]; needed != nil && needed.kept == "" {
				needed.kept = u.address + " needs it before the plan"
				p.keepStatics(needed)
			}
		}
	}
}

func (p *printer) importing(i *program.Import) string {
	handle, declared := p.handles[p.target(&expr.Ref{Resource: i.To.Declaration()})]
	switch {
	case !i.Fixed():
		return p.refuse("Go's imports have no for_each of their own").text
	case i.To.Resource.Module != addrs.Root || !declared || i.ID == nil:
		return p.refuse("the root scope has no handle on %s", i.To).text
	}
	var path cty.Path
	if i.To.Key != addrs.NoKey {
		path = cty.IndexPath(i.To.Key.Value())
	}
	return apply("infra.Import", "s", p.path(handle, path), p.argument("id", i.ID, stringType, proof.Converted(cty.String)).bare())
}

// refuse leaves the unit in HCL. What it returns only stands in until the package is printed again.
func (p *printer) refuse(format string, args ...any) code {
	p.unit.kept, p.changed = cmp.Or(p.unit.kept, fmt.Sprintf(format, args...)), true
	return code{text: "nil", t: anyType}
}
