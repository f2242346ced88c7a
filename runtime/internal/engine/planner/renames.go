package planner

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/corbel-iac/corbel/internal/addrs"
	"github.com/corbel-iac/corbel/internal/diag"
	"github.com/corbel-iac/corbel/internal/program/moves"
	"github.com/corbel-iac/corbel/internal/provider"
	"github.com/corbel-iac/corbel/internal/provider/objchange"
	"github.com/corbel-iac/corbel/internal/suggest"
	"github.com/corbel-iac/corbel/runtime/internal/plan"
)

// maxLookalikes bounds the old objects that one new object is compared with.
const maxLookalikes = 20

// namingArguments name an object, in most providers. So do those of its identity, and those that end in "_name".
var namingArguments = []string{"name", "path", "filename", "bucket", "identifier"}

// names lists the arguments that name a change's object and that a value has known, the most telling first.
func names(change *plan.Change, bare cty.Value) []string {
	attributes := change.Schema.Block.Attributes
	candidates := slices.Clone(namingArguments)
	if identity := change.Schema.Identity; identity != nil {
		candidates = append(candidates, slices.Sorted(maps.Keys(identity.Attributes))...)
	}
	for _, name := range slices.Sorted(maps.Keys(attributes)) {
		if strings.HasSuffix(name, "_name") {
			candidates = append(candidates, name)
		}
	}
	return slices.DeleteFunc(candidates, func(name string) bool {
		a := attributes[name]
		return a == nil || a.Type != cty.String || !a.Required && !a.Optional || !bare.GetAttr(name).IsKnown() || plan.Vacant(bare.GetAttr(name))
	})
}

// pairRenames finds the creates that may make the very object which the plan deletes under another address.
func (p *planner) pairRenames(context.Context) {
	type clue struct {
		provider                  addrs.ProviderConfig
		typeName, argument, value string
	}
	clueOf := func(c *plan.Change, bare cty.Value, argument string) clue {
		if argument == "" {
			return clue{provider: c.Provider, typeName: c.Addr.Instance.Resource.Type}
		}
		return clue{c.Provider, c.Addr.Instance.Resource.Type, argument, bare.GetAttr(argument).AsString()}
	}
	slices.SortFunc(p.plan.Changes, func(a, b *plan.Change) int { return a.Addr.Compare(b.Addr) })
	doomed := map[clue][]*plan.Change{}
	for _, c := range p.plan.Changes {
		if (c.Action == plan.Delete || c.Action == plan.DeleteThenCreate) && c.Addr.Deposed == "" {
			bare := part(c.Before, nil)
			for _, argument := range append(names(c, bare), "") {
				key := clueOf(c, bare, argument)
				doomed[key] = append(doomed[key], c)
			}
		}
	}
	paired := map[addrs.Object]bool{}
	for _, c := range p.plan.Changes {
		if len(doomed) == 0 || c.Action != plan.Create && !c.Action.Replaces() {
			continue
		}
		bare := part(c.After, nil)
		arguments := names(c, bare)
		key := clueOf(c, bare, append(arguments, "")[0])
		for len(doomed[key]) > 0 && paired[doomed[key][0].Addr] {
			doomed[key] = doomed[key][1:]
		}
		for _, old := range doomed[key][:min(len(doomed[key]), maxLookalikes)] {
			if !paired[old.Addr] && distinct(old, c, arguments) && alike(old, c, arguments) {
				c.Resembles, c.ResemblesDropped = old.Addr.Instance, old.Action == plan.Delete && c.Action == plan.Create
				paired[old.Addr] = true
				break
			}
		}
	}
	// A dropped object that would be deleted last would take its successor with it.
	for _, o := range p.objects {
		if paired[o.addr] && p.unwanted(o) && o.stored.CreateBeforeDestroy {
			o.amend().CreateBeforeDestroy = false
		}
	}
}

// distinct reports whether two changes could be told apart. Nameless instances of one resource look alike by design.
func distinct(old, planned *plan.Change, arguments []string) bool {
	if len(arguments) == 0 {
		return old.Addr.Instance.Declaration() != planned.Addr.Instance.Declaration()
	}
	return old.Addr != planned.Addr
}

// alike compares the naming arguments. Objects without any are alike if a dropped one has all that is planned for a new one.
func alike(old, planned *plan.Change, arguments []string) bool {
	before, after := part(old.Before, nil), part(planned.After, nil)
	if len(arguments) == 0 {
		return old.Action == plan.Delete && planned.Action == plan.Create && !surelyDiffers(before, after)
	}
	// An object that is replaced under its own name is nobody else's.
	keeps := func(c *plan.Change) bool {
		return c.Action.Replaces() && !slices.ContainsFunc(arguments, func(name string) bool {
			return !objchange.Equal(part(c.Before, cty.GetAttrPath(name)), part(c.After, cty.GetAttrPath(name)))
		})
	}
	return !keeps(old) && !keeps(planned) &&
		!slices.ContainsFunc(arguments, func(name string) bool { return !objchange.Equal(before.GetAttr(name), after.GetAttr(name)) })
}

// checkMovedTypes refuses a move from a misspelt type, which would move nothing and so let the object be deleted.
// A type of a provider that is no longer in use cannot be checked, unless the state shows what was meant.
func (p *planner) checkMovedTypes(context.Context) {
	var stored map[string]bool
	var dropped map[addrs.Resource]bool
	for _, move := range p.Config.Moves {
		from, meant := move.From.Resource, move.From.Resource
		if meant.Type = move.To.Resource.Type; from.Type == meant.Type || from.Mode != addrs.Managed {
			continue
		}
		if stored == nil {
			stored, dropped = map[string]bool{}, map[addrs.Resource]bool{}
			for _, o := range p.objects {
				stored[o.addr.Instance.Resource.Type], stored[o.movedFrom.Resource.Type] = true, true
				dropped[o.addr.Instance.Resource] = o.resource == nil
			}
		}
		if stored[from.Type] {
			continue
		}
		if dropped[meant] {
			p.Report.Add(diag.Errorf(move.Pos, "cannot move %s: the state has no object of that type, and the plan would delete %s", move.From, meant).
				Mend("Did you mean %q?", meant.String()))
		} else if catalog := p.catalogFor(from.Type); catalog != nil {
			if _, err := catalog.Lookup(from.Type); errors.Is(err, provider.ErrNoSuchType) {
				p.Report.Add(diag.Errorf(move.Pos, "cannot move %s: its provider has no type %s", move.From, from.Type).
					Mend("%s", strings.TrimSpace(suggest.DidYouMean(from.Type, slices.Values(catalog.Names()))+" If the move is done, remove it.")))
			}
		}
	}
}

// catalogFor returns the types of the provider that a type is named after, or nil if that is not in use.
func (p *planner) catalogFor(typeName string) provider.Catalog {
	for _, pkg := range p.Pool.Packages() {
		if strings.HasPrefix(typeName, pkg.Source.Type+"_") {
			all, err := p.Pool.Schema(pkg.Source)
			if p.Report.Add(diag.FromError(err)...) {
				return all.Resources
			}
		}
	}
	return nil
}

// checkVacated completes the check of moves that synth makes, now that the keys are known.
func (p *planner) checkVacated(context.Context) {
	p.Report.Add(moves.CheckVacated(p.Config, func(yield func(addrs.Instance) bool) {
		for _, r := range p.Config.Resources {
			instances := p.nodes[r.Node.Index].instances
			if instances == nil || r.Addr.Mode != addrs.Managed {
				continue
			}
			for _, place := range instances.Places {
				if !yield(place.Of(r)) {
					return
				}
			}
		}
	})...)
}

// guardBlockedMoves refuses to delete an object that the program meant to move, but whose new address is taken.
func (p *planner) guardBlockedMoves(context.Context) {
	if len(p.blockedMoves) == 0 {
		return
	}
	deleted := map[string]bool{}
	for _, change := range p.plan.Changes {
		if change.Action == plan.Delete && change.Addr.Deposed == "" {
			deleted[change.Addr.Instance.String()] = true
		}
	}
	for _, problem := range p.blockedMoves {
		if deleted[problem.Address] {
			problem.Severity = diag.Error
			problem = problem.Mend("The plan would delete it. Drop one of the two with state rm or, to have it deleted, remove the move.")
		}
		p.Report.Add(problem)
	}
}
