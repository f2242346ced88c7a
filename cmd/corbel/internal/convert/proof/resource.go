package proof

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/corbel-iac/corbel/internal/diag"
	"github.com/corbel-iac/corbel/internal/export/syntax"
	"github.com/corbel-iac/corbel/internal/program"
	"github.com/corbel-iac/corbel/internal/program/expr"
)

func (c *comparison) resources() {
	pairUp(c, c.original.Resources, c.converted.Resources, func(r *program.Resource) (string, diag.Pos) { return r.Addr.String(), r.Pos }, func(h, g *program.Resource) {
		c.flags(h, g, "HoldsSensitive")
		c.texts("provider", h.Provider.Node.ID, g.Provider.Node.ID)
		c.texts("provider's source", ProviderKey(h.Provider.Requirement), ProviderKey(g.Provider.Requirement))
		c.expressions("provider's key", h.ProviderKey, g.ProviderKey, Converted(cty.String))
		c.repetition(h.Repetition, g.Repetition)
		c.dependsOn(h.DependsOn, g.DependsOn)
		c.bodies(h.Body, g.Body, c.schemas[KeyOf(h)])
		c.lifecycle(h.Lifecycle, g.Lifecycle)
		c.provisioners(h.Provisioners, g.Provisioners)
		if h.Remote != nil && g.Remote != nil {
			c.flags(h.Remote, g.Remote)
			c.settings(settingsOf(h.Remote.Backend), settingsOf(g.Remote.Backend))
		} else {
			c.texts("remote state", fmt.Sprint(h.Remote != nil), fmt.Sprint(g.Remote != nil))
		}
	})
}

func (c *comparison) lifecycle(h, g program.Lifecycle) {
	c.flags(h, g)
	c.sets("lifecycle.ignore_changes", spellAll(h.IgnoreChanges, spellPath), spellAll(g.IgnoreChanges, spellPath))
	trigger := func(t program.Trigger) string {
		key := ""
		if t.Key != nil {
			key = "[" + new(Speller).Spell(t.Key) + "]"
		}
		return t.Target.String() + key + " " + spellPath(t.Path)
	}
	c.sets("lifecycle.replace_triggered_by", spellAll(h.ReplaceTriggeredBy, trigger), spellAll(g.ReplaceTriggeredBy, trigger))
	c.conditions("lifecycle.precondition", h.Preconditions, g.Preconditions)
	c.conditions("lifecycle.postcondition", h.Postconditions, g.Postconditions)
}

// spellPath takes a.b and a["b"] for the same.
func spellPath(path cty.Path) string {
	var steps cty.Path
	for _, step := range path {
		if index, ok := step.(cty.IndexStep); ok && index.Key.Type() == cty.String {
			step = cty.GetAttrStep{Name: index.Key.AsString()}
		}
		steps = append(steps, step)
	}
	return strings.TrimPrefix(syntax.Path("self", steps).String(), "self.")
}

func (c *comparison) provisioners(hs, gs []program.Provisioner) {
	if c.texts("provisioners", strconv.Itoa(len(hs)), strconv.Itoa(len(gs))); len(hs) == len(gs) {
		for i := range hs {
			c.flags(hs[i], gs[i])
			c.body("provisioner.", hs[i].Body, gs[i].Body, nil)
		}
	}
}

// bodies takes nil for a schema that is not at hand.
func (c *comparison) bodies(h, g expr.Body, block *Block) {
	c.body("", block.Resolve(h), block.Resolve(g), block)
}

func (c *comparison) body(prefix string, h, g expr.Body, block *Block) {
	if block == nil {
		block = &Block{}
	}
	hs, gs := c.original.arguments(h), c.converted.arguments(g)
	for _, name := range union(hs, gs) {
		c.expressions(prefix+name, hs[name], gs[name], Converted(block.Attributes[name].Type))
	}
	kinds := func(body expr.Body) map[string][]expr.Block {
		byName := map[string][]expr.Block{}
		for _, nested := range body.Blocks {
			byName[nested.Name] = append(byName[nested.Name], nested)
		}
		return byName
	}
	first, second := kinds(h), kinds(g)
	for _, name := range union(first, second) {
		c.blocks(prefix+name, first[name], second[name], block.Blocks[name])
	}
}

// arguments leaves out those that are null.
func (s *side) arguments(body expr.Body) map[string]expr.Expr {
	byName := map[string]expr.Expr{}
	for _, argument := range body.Arguments {
		if !IsNull(s.normal(argument.Value)) {
			byName[argument.Name] = argument.Value
		}
	}
	return byName
}

func (c *comparison) blocks(path string, hs, gs []expr.Block, block *Block) {
	if len(hs) != len(gs) {
		c.texts(path, fmt.Sprint(len(hs), " written"), fmt.Sprint(len(gs), " written"))
		return
	}
	for i, h := range hs {
		g, own := gs[i], path
		if len(hs) > 1 {
			own += "[" + strconv.Itoa(i) + "]"
		}
		before := len(c.differences)
		if c.repeats(own+".for_each", h.Dynamic, g.Dynamic); len(c.differences) == before {
			c.expressions(own+".label", h.Label, g.Label, Converted(cty.String))
			c.body(own+".", h.Body, g.Body, block)
		}
	}
}

// repeats compares what makes two blocks dynamic, and binds their symbols. Either may be nil.
func (c *comparison) repeats(part string, h, g *expr.Loop) {
	if h == nil || g == nil {
		c.texts(part, map[bool]string{true: "dynamic"}[h != nil], map[bool]string{true: "dynamic"}[g != nil])
		return
	}
	first, firstElement, guarded := Guard(c.original.normal(h.Over))
	second, secondElement, guardedToo := Guard(c.converted.normal(g.Over))
	if !guarded || !guardedToo {
		c.expressions(part, h.Over, g.Over, Iterated())
		c.pair(*h, *g)
		return
	}
	c.expressions(part, first, second, Converted(cty.Bool))
	zero := &expr.Literal{Value: cty.Zero}
	c.original.bound[h.Key], c.original.bound[h.Value] = zero, firstElement
	c.converted.bound[g.Key], c.converted.bound[g.Value] = zero, secondElement
}
