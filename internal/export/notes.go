package export

import (
	"cmp"
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/corbel-iac/corbel/internal/addrs"
	"github.com/corbel-iac/corbel/internal/diag"
	"github.com/corbel-iac/corbel/internal/program"
	"github.com/corbel-iac/corbel/internal/program/expr"
)

// notes finds what Corbel does and OpenTofu cannot do, or not in one run.
func notes(c *program.Config) diag.List {
	t := &timing{config: c, waitsFor: make([]*program.Resource, len(c.Nodes))}
	for _, node := range c.Nodes {
		t.visit(node)
	}
	var list diag.List
	for _, p := range c.Providers {
		if upstream := t.waitsFor[p.Node.Index]; upstream != nil {
			list = append(list, oneRunMore(p.Pos, "its settings", upstream).On("provider."+p.Addr.String(), ""))
		}
	}
	for _, m := range c.Modules {
		list = append(list, t.lateInstances(m.Repetition, m.Pos, string(m.Addr))...)
	}
	for _, r := range c.Resources {
		list = append(list, t.lateInstances(r.Repetition, r.Pos, r.Addr.String())...)
		if upstream := t.presenceWaitsFor(r.Body); upstream != nil {
			list = append(list, oneRunMore(r.Pos, "whether it has an optional block", upstream).On(r.Addr.String(), ""))
		}
		for _, trigger := range r.Lifecycle.ReplaceTriggeredBy {
			if trigger.Target.Key == addrs.NoKey && trigger.Key == nil && mayBeEmpty(c.ByAddr[trigger.Target.Resource.Declaration()].Repetition) {
				list = append(list, diag.Warnf(r.Pos, "OpenTofu fails to plan while %s has no instances", trigger.Target).
					Mend("If that can happen, trigger on a terraform_data resource that holds their IDs.").On(r.Addr.String(), "replace_triggered_by"))
			}
		}
	}
	for _, adopted := range c.Imports {
		if upstream := t.valueWaitsFor(adopted.ID); upstream != nil {
			list = append(list, oneRunMore(adopted.Pos, "the ID to import", upstream).On(adopted.To.String(), ""))
		}
		if adopted.Identity != nil {
			list = append(list, diag.Warnf(adopted.Pos, "OpenTofu 1.11 cannot import by identity").
				Mend("Apply the import with Corbel, then take it out of the program.").On(adopted.To.String(), ""))
		}
	}
	return list
}

// mayBeEmpty is false only where the program spells out that there is an instance.
func mayBeEmpty(r program.Repetition) bool {
	instances, _ := r.Over()
	if call, ok := instances.(*expr.Call); ok && call.Name == "toset" {
		instances = call.Args[0]
	}
	switch e := instances.(type) {
	case nil:
		return false
	case *expr.Literal:
		return e.Value.RawEquals(cty.Zero)
	case *expr.Object:
		return len(e.Items) == 0
	case *expr.Tuple:
		return len(e.Items) == 0
	default:
		return true
	}
}

func oneRunMore(pos diag.Pos, what string, upstream *program.Resource) diag.Diagnostic {
	return diag.Warnf(pos, "%s may be unknown until %s exists, so OpenTofu may need one run more", what, upstream.Addr).
		Mend("If it fails, apply with -target=%s first.", upstream.Addr)
}

// timing tells which managed resource, if any, something may be unknown without.
type timing struct {
	config *program.Config
	// waitsFor is indexed like the nodes.
	waitsFor     []*program.Resource
	values, keys expr.Memo[expr.Expr, *program.Resource]
}

func (t *timing) lateInstances(r program.Repetition, pos diag.Pos, address string) diag.List {
	argument, upstream := "for_each", t.keysWaitFor(r.ForEach)
	if r.Count != nil {
		argument, upstream = "count", t.valueWaitsFor(r.Count)
	}
	if upstream == nil {
		return nil
	}
	return diag.List{oneRunMore(pos, "its instances", upstream).On(address, argument)}
}

func (t *timing) visit(node *program.Node) {
	if node.Kind == program.ResourceNode && node.Resource.Addr.Mode == addrs.Managed {
		t.waitsFor[node.Index] = node.Resource
		return
	}
	for _, edge := range node.Edges {
		if upstream := t.waitsFor[edge.To.Index]; upstream != nil {
			t.waitsFor[node.Index] = upstream
			return
		}
	}
}

func (t *timing) valueWaitsFor(e expr.Expr) *program.Resource {
	return t.values.Do(e, func() *program.Resource { return t.findForValue(e) })
}

func (t *timing) findForValue(e expr.Expr) (upstream *program.Resource) {
	switch e := e.(type) {
	case *expr.Ref:
		return t.waitsFor[t.config.ByAddr[e.Resource].Node.Index]
	case *expr.Named:
		return t.valueWaitsFor(t.config.ByValue[e.Value].Expr)
	case *expr.ModuleRef:
		for _, result := range t.config.ByCall[e.Module].Results {
			upstream = cmp.Or(upstream, t.valueWaitsFor(result.Expr))
		}
		return upstream
	case *expr.Symbol:
		if e.Role == expr.LoopKey || e.Role == expr.EachKey && e.Module != addrs.Root {
			return t.keysWaitFor(e.Of)
		}
		return t.valueWaitsFor(e.Of)
	case *expr.Call:
		if (e.Name == "length" || e.Name == "keys") && len(e.Args) == 1 {
			return t.keysWaitFor(e.Args[0])
		}
	}
	expr.Children(e, func(child expr.Expr) { upstream = cmp.Or(upstream, t.valueWaitsFor(child)) })
	return upstream
}

// presenceWaitsFor is about single blocks, which OpenTofu plans as present
// while it does not know, and then fails to apply if they are not.
func (t *timing) presenceWaitsFor(body expr.Body) (upstream *program.Resource) {
	for _, block := range body.Blocks {
		if block.Single && block.Dynamic != nil {
			upstream = cmp.Or(upstream, t.keysWaitFor(block.Dynamic.Over))
		}
		upstream = cmp.Or(upstream, t.presenceWaitsFor(block.Body))
	}
	return upstream
}

// keysWaitFor is about a collection's keys or length only.
func (t *timing) keysWaitFor(collection expr.Expr) *program.Resource {
	return t.keys.Do(collection, func() *program.Resource { return t.findForKeys(collection) })
}

func (t *timing) findForKeys(collection expr.Expr) *program.Resource {
	switch e := collection.(type) {
	case *expr.Object, *expr.Tuple, *expr.Ref, *expr.ModuleRef: // what is repeated has its own note
		return nil
	case *expr.Named:
		return t.keysWaitFor(t.config.ByValue[e.Value].Expr)
	case *expr.Splat:
		return t.keysWaitFor(e.X)
	case *expr.Conditional:
		return cmp.Or(t.valueWaitsFor(e.If), t.keysWaitFor(e.Then), t.keysWaitFor(e.Else))
	case *expr.For:
		return cmp.Or(t.keysWaitFor(e.Over), t.valueWaitsFor(e.ResultKey), t.valueWaitsFor(e.If))
	case *expr.Call:
		if !e.Spread && slices.Contains([]string{"tomap", "tolist", "merge", "concat", "values"}, e.Name) {
			var upstream *program.Resource
			for _, arg := range e.Args {
				upstream = cmp.Or(upstream, t.keysWaitFor(arg))
			}
			return upstream
		}
	}
	return t.valueWaitsFor(collection)
}
