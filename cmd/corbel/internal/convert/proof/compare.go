package proof

import (
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/corbel-iac/corbel/internal/diag"
	"github.com/corbel-iac/corbel/internal/program"
	"github.com/corbel-iac/corbel/internal/program/expr"
)

// comparison goes through all that two programs declare.
type comparison struct {
	original, converted *side
	schemas             Schemas
	matcher
	secrets *Secrets
	// subject is the declaration at hand.
	subject     Difference
	differences []Difference
}

func compare(original *Original, converted *program.Config, schemas Schemas) []Difference {
	c := &comparison{original: newSide(original.Config, converted), converted: newSide(converted, original.Config), schemas: schemas}
	c.matcher = matcher{forms: NewForms(original.Config, schemas), closed: c.original.closed, matched: map[[2]expr.Expr][]Use{}, partners: map[*expr.Symbol]*expr.Symbol{}}
	c.secrets = FindSecrets(original.Config, schemas)
	c.backend(original.Backend)
	c.encryption()
	c.requirements()
	c.variables()
	c.providers()
	c.modules()
	c.values()
	c.resources()
	c.outputs()
	c.checks()
	c.migrations()
	c.edges()
	c.unusedLocals()
	return c.differences
}

func (c *comparison) at(address string, inHCL, inGo diag.Pos) {
	c.subject = Difference{Address: address, HCLPos: inHCL, GoPos: inGo}
}

func (c *comparison) texts(part, inHCL, inGo string) {
	if d := c.subject; inHCL != inGo {
		d.Part, d.HCL, d.Go = part, inHCL, inGo
		c.differences = append(c.differences, d)
	}
}

// sets shows the members that only one side has.
func (c *comparison) sets(part string, inHCL, inGo []string) {
	only := func(own, other []string) string {
		others := make(map[string]bool, len(other))
		for _, member := range other {
			others[member] = true
		}
		own = slices.DeleteFunc(slices.Clone(own), func(member string) bool { return others[member] })
		return strings.Join(slices.Compact(slices.Sorted(slices.Values(own))), ", ")
	}
	c.texts(part, only(inHCL, inGo), only(inGo, inHCL))
}

// expressions takes nil for what is not written.
func (c *comparison) expressions(part string, h, g expr.Expr, u Use) {
	h, g = c.original.normal(h), c.converted.normal(g)
	if c.clash = [2]expr.Expr{}; c.same(h, g, u) {
		return
	}
	d := c.subject
	d.Part, d.HCL, d.Go = part, c.show(part, h, h, g), c.show(part, g, h, g)
	d.Marks = unwrap(c.clash[1], "sensitive") != nil && unwrap(c.clash[0], "sensitive") == nil
	if len(d.HCL)+len(d.Go) > 2*longest && c.clash[0] != nil && c.clash[0] != h {
		d.HCL, d.Go = "… "+c.show(part, c.clash[0], h, g)+" …", "… "+c.show(part, c.clash[1], h, g)+" …"
	}
	c.differences = append(c.differences, d)
}

func (c *comparison) conditions(part string, hs, gs []program.Condition) {
	for i := range max(len(hs), len(gs)) {
		h, g := at(hs, i), at(gs, i)
		c.expressions(part+".condition", h.Holds, g.Holds, Converted(cty.Bool))
		c.expressions(part+".error_message", h.Message, g.Message, Converted(cty.String))
	}
}

// at is the zero value past the end.
func at[T any](list []T, i int) (element T) {
	if i < len(list) {
		return list[i]
	}
	return element
}

// flags compares all the bools and strings of two structs but those that are named, so that a new one is not passed over.
func (c *comparison) flags(h, g any, except ...string) {
	other := reflect.Indirect(reflect.ValueOf(g))
	for field, value := range reflect.Indirect(reflect.ValueOf(h)).Fields() {
		if kind := value.Kind(); (kind == reflect.Bool || kind == reflect.String) && !slices.Contains(except, field.Name) {
			c.texts(field.Name, fmt.Sprintf("%#v", value), fmt.Sprintf("%#v", other.FieldByIndex(field.Index)))
		}
	}
}

// pairUp calls both with the declarations that have one address, and reports those that only one side has.
func pairUp[T any](c *comparison, hs, gs []*T, describe func(*T) (address string, pos diag.Pos), both func(h, g *T)) {
	unmatched := map[string][]*T{}
	for _, g := range gs {
		address, _ := describe(g)
		unmatched[address] = append(unmatched[address], g)
	}
	for _, h := range hs {
		address, pos := describe(h)
		g := at(unmatched[address], 0)
		if c.at(address, pos, diag.Pos{}); g == nil {
			c.texts("", "declared", "")
			continue
		}
		_, c.subject.GoPos = describe(g)
		unmatched[address] = unmatched[address][1:]
		both(h, g)
	}
	for _, g := range gs {
		if address, pos := describe(g); slices.Contains(unmatched[address], g) {
			c.at(address, diag.Pos{}, pos)
			c.texts("", "", "declared")
		}
	}
}

func without[T any](list []T, drop func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(list), drop)
}

func spellAll[T any](list []T, spell func(T) string) []string {
	spelled := make([]string, len(list))
	for i, element := range list {
		spelled[i] = spell(element)
	}
	return spelled
}
