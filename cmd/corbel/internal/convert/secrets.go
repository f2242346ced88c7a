package convert

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/corbel-iac/corbel/cmd/corbel/internal/convert/proof"
	"github.com/corbel-iac/corbel/internal/addrs"
	"github.com/corbel-iac/corbel/internal/export"
	"github.com/corbel-iac/corbel/internal/program"
	"github.com/corbel-iac/corbel/internal/program/expr"
	"github.com/corbel-iac/corbel/internal/provider/schema"
)

// secret is a literal that has been taken out of the trees, which now read a variable in its place.
type secret struct {
	value cty.Value
	// marked tells that it may be sensitive, since it only goes where it would become so anyway.
	marked bool
}

var (
	// A password that starts as a placeholder does is none.
	urlWithPassword = regexp.MustCompile(`://[^/@\s:]*:[^/@\s{%$<][^/@\s]*@`)
	assignsSecret   = regexp.MustCompile(`(?i)(secret|token|passw|pwd|key)\w*["']? *[=:] *["']?[^\s"'{%$<]`)
	wordCharacter   = regexp.MustCompile(`[\pL\pN]`)
)

// lastOf is the argument that a path ends with.
func lastOf(path string) string { return path[strings.LastIndex(path, ".")+1:] }

// extraction takes the secrets out of a configuration's trees.
type extraction struct {
	*conversion
	tracer
	holders map[*program.Module][]holder
	taken   map[string]bool
	// spelledOut holds the inputs that owe nothing to their defaults.
	spelledOut map[*program.Value]bool
	// wrapped holds what is given to sensitive().
	wrapped map[expr.Expr]bool
}

// extractSecrets leaves trees that hold none. Only those of a directory's first call change, since they stand for all.
func (c *conversion) extractSecrets() {
	x := extraction{
		conversion: c, holders: map[*program.Module][]holder{}, taken: map[string]bool{},
		spelledOut: map[*program.Value]bool{}, wrapped: map[expr.Expr]bool{},
		tracer: tracer{c.original.Config, map[*program.Variable]expr.Expr{}, map[expr.Expr]fate{}, map[traced]bool{}},
	}
	c.extracted, c.passed = map[string]secret{}, map[*program.Variable]bool{}
	for _, v := range x.Variables {
		if x.taken[v.Name] = true; written(v) != nil && !export.IsStandIn(v.Default.(*expr.Literal).Value, v.Type) {
			x.defaults[v] = written(v)
		}
	}
	for _, v := range x.Values {
		if v.Variable != nil {
			x.defaults[v.Variable], x.spelledOut[v] = written(v.Variable), v.Expr != nil && proof.Passing(v, nil) == v.Expr
		}
	}
	fallbacks := x.findHolders(x.traceAll(c.schemas))
	for _, holders := range x.holders {
		for _, h := range holders {
			x.traceCalls(*h.e)
		}
	}
	for _, v := range x.Variables {
		x.rootDefault(v)
	}
	if u := c.directories[0].byAddress["encryption"]; u != nil {
		x.extractKeys(u)
	}
	for _, dir := range c.directories {
		if dir.kept != remote {
			x.extract(dir)
			x.passDefaults(dir, fallbacks)
		}
	}
}

// traceCalls starts at each call of sensitive().
func (x *extraction) traceCalls(e expr.Expr) {
	proof.Contains(e, func(e expr.Expr) bool {
		if args := argumentsOf(e, "sensitive", 1); args != nil {
			x.wrapped[args[0]] = true
			x.traceMarked(args[0])
		}
		return false
	})
}

// judge reports whether a literal is a secret. One that the configuration also uses in the open is none, unless its name says so.
func (x *extraction) judge(literal *expr.Literal, name string, direct bool) bool {
	f := x.fates[literal]
	name = strings.Join(wordsOf(name), "_")
	text, isText := proof.TextOf(literal)
	switch {
	case !isText:
		return literal.Value.Type() == cty.Number && !literal.Value.IsNull() && f&isSecret != 0 && f&inOpen == 0
	case !wordCharacter.MatchString(text) && (f&isSecret == 0 || text == ""):
		return false
	case urlWithPassword.MatchString(text), direct && schema.NamesCredential(name) && !strings.HasSuffix(name, "headers"):
		return true
	}
	return f&inSecret != 0 && f&inOpen == 0 || f&isSecret != 0 && f&surelyInOpen == 0 || f&(inSecret|nearSecret) != 0 && direct && proof.SoundsSecret(name)
}

// declare returns the name of a new variable.
func (x *extraction) declare(s secret, parts ...string) string {
	wish := strings.Join(slices.Compact(wordsOf(strings.Join(parts, "_"))), "_")
	if !hclsyntax.ValidIdentifier(wish) {
		wish = "secret_" + wish
	}
	name := wish
	for i := 2; x.taken[name]; i++ {
		name = wish + "_" + strconv.Itoa(i)
	}
	x.taken[name], x.extracted[name] = true, s
	return name
}

// rootDefault takes out the whole of one that holds a secret.
func (x *extraction) rootDefault(v *program.Variable) {
	withLiterals(x.defaults[v], v.Name, func(literal *expr.Literal, name string, direct bool) expr.Expr {
		if v.DefaultFrom == "" && x.judge(literal, name, direct) {
			v.DefaultFrom = x.declare(secret{value: v.Default.(*expr.Literal).Value}, v.Name, "default")
		}
		return literal
	})
}

// extract takes out what is a secret in any of a directory's calls. Their literals come in one order.
func (x *extraction) extract(dir *directory) {
	secrets, open := map[int]bool{}, map[int]bool{}
	each := func(m *program.Module, replace func(i int, h holder, literal *expr.Literal, name string, direct bool) expr.Expr) {
		i := 0
		for _, h := range x.holders[m] {
			*h.e = withLiterals(*h.e, h.name, func(literal *expr.Literal, name string, direct bool) expr.Expr {
				i++
				return replace(i, h, literal, name, direct)
			})
		}
	}
	for _, m := range dir.calls {
		each(m, func(i int, h holder, literal *expr.Literal, name string, direct bool) expr.Expr {
			secrets[i], open[i] = secrets[i] || x.judge(literal, name, direct), open[i] || !h.marked && !x.wrapped[literal]
			return literal
		})
	}
	each(dir.Module, func(i int, h holder, literal *expr.Literal, name string, _ bool) expr.Expr {
		if !secrets[i] {
			return literal
		}
		parts := []string{map[bool]string{false: dir.name}[dir.isRoot()], h.owner, h.name, map[bool]string{true: name}[name != h.name]}
		if h.owner == "" && !proof.SoundsSecret(h.name+" "+name) {
			parts = append(parts, "secret")
		}
		text, isText := proof.TextOf(literal)
		if !isText {
			text = proof.SpellValue(literal.Value)
		}
		read := &expr.Var{Name: x.declare(secret{cty.StringVal(text), !open[i]}, parts...)}
		x.Variables = append(x.Variables, &program.Variable{Name: read.Name, Type: cty.String, Sensitive: true})
		if !isText {
			return &expr.Call{Name: "tonumber", Args: []expr.Expr{read}}
		}
		return read
	})
}

// passDefaults has the calls pass each default that holds a secret, since a default cannot read a variable.
func (x *extraction) passDefaults(dir *directory, fallbacks map[*program.Variable]*expr.Expr) {
	for _, first := range inputsOf(x.Config, dir.Module) {
		if fallback := *fallbacks[first.Variable]; x.holdsSecret(fallback) {
			x.passed[first.Variable] = true
			for _, m := range dir.calls {
				input := x.ByValue[addrs.Value{Module: m.Addr, Kind: addrs.Input, Name: first.Addr.Name}]
				if !x.spelledOut[input] {
					input.Expr = proof.Passing(input, fallback)
				}
				input.Variable.Default = nil
			}
		}
	}
}

func (c *conversion) holdsSecret(e expr.Expr) bool {
	return proof.Contains(e, func(e expr.Expr) bool { return c.secretIn(e) != nil })
}

// secretIn returns what a node stands for, or else nil.
func (c *conversion) secretIn(e expr.Expr) *secret {
	if read, ok := e.(*expr.Var); ok {
		if s, ok := c.extracted[read.Name]; ok {
			return &s
		}
	}
	return nil
}
