package planner

import (
	"context"

	"github.com/zclconf/go-cty/cty"

	"github.com/corbel-iac/corbel/internal/addrs"
	"github.com/corbel-iac/corbel/internal/diag"
	"github.com/corbel-iac/corbel/internal/provider/objchange"
	"github.com/corbel-iac/corbel/runtime/internal/engine/calls"
	"github.com/corbel-iac/corbel/runtime/internal/plan"
)

// remoteName is how a provider knows an object: by its identity, or by its attribute "id".
type remoteName struct{ typeName, identity, id string }

func namesOf(c *plan.Change) []remoteName {
	var names []remoteName
	typeName := c.Addr.Instance.Resource.Type
	if !c.BeforeIdentity.IsNull() {
		names = append(names, remoteName{typeName: typeName, identity: c.BeforeIdentity.GoString()})
	}
	if id := idOf(c.Before); id != "" {
		names = append(names, remoteName{typeName: typeName, id: id})
	}
	return names
}

func idOf(object cty.Value) string {
	bare, _ := objchange.Unmark(object)
	return calls.ObjectID(bare)
}

// guardImports refuses a plan that deletes at one address the object that it imports at another.
func (p *planner) guardImports(context.Context) {
	if len(p.imports) == 0 {
		return
	}
	doomed := map[remoteName][]*plan.Change{}
	for _, change := range p.plan.Changes {
		if change.Action.Deletes() && change.Import == nil {
			for _, name := range namesOf(change) {
				doomed[name] = append(doomed[name], change)
			}
		}
	}
	for _, change := range p.plan.Changes {
		if change.Import == nil {
			continue
		}
		for _, name := range namesOf(change) {
			for _, old := range doomed[name] {
				// Some providers give all objects one ID.
				if name.id == "" || name.id == change.Import.ID || resultsAgree(old, change) {
					p.refuseImport(change.Addr, change.Provider, old)
				}
			}
		}
	}
	// A later round would find its object deleted already.
	for _, deferred := range p.plan.Deferred {
		imports, _, _ := p.expandImports(deferred.Addr)
		for _, declared := range imports {
			id, _ := declared.Scope.Value(declared.Declared.Naming())
			if id, _ = id.Unmark(); id.Type() == cty.String && id.IsKnown() && !id.IsNull() && p.nodes[p.Config.ByAddr[deferred.Addr].Node.Index].current(declared.To) == nil {
				for _, old := range doomed[remoteName{typeName: deferred.Addr.Type, id: id.AsString()}] {
					p.refuseImport(declared.To.Current(), deferred.Provider, old)
				}
			}
		}
	}
}

// resultsAgree reports whether two objects are alike in what only their provider sets.
func resultsAgree(a, b *plan.Change) bool {
	left, _ := objchange.Unmark(a.Before)
	right, _ := objchange.Unmark(b.Before)
	for name, attribute := range b.Schema.Block.Attributes {
		if !attribute.Computed || attribute.Optional || !left.Type().HasAttribute(name) {
			continue
		}
		if x, y := left.GetAttr(name), right.GetAttr(name); !x.IsNull() && !y.IsNull() && !objchange.Equal(x, y) {
			return false
		}
	}
	return true
}

// refuseImport only warns across provider configurations whose settings differ, where one name may stand for two objects.
func (p *planner) refuseImport(to addrs.Object, through addrs.ProviderConfig, old *plan.Change) {
	problem := diag.Errorf(diag.Pos{}, "the plan would import this object and also delete it, as %s", old.Addr)
	if through != old.Provider && p.plan.Settings[through] != p.plan.Settings[old.Provider] {
		problem = diag.Warnf(diag.Pos{}, "the plan deletes %s, which has the ID of the object that is imported here", old.Addr)
	}
	p.ReportAt(to, problem.Mend("To rename the resource, use infra.Moved in place of the import. Or drop the old address with infra.Forget."))
}

// guardTracked keeps the import command from giving an object a second address. It only warns
// of an ID that is not the one asked for, since some providers give all objects one ID.
func (p *planner) guardTracked(s *calls.Subject, imported *storedObject, askedFor string) {
	id := idOf(imported.object.State)
	for _, o := range p.objects {
		if id != "" && o.addr.Instance.Resource.Type == s.TypeName() && o.provider == s.Provider && storedID(o.stored) == id {
			problem := diag.Warnf(diag.Pos{}, "%s has the same ID; if it is the same object, deleting either destroys both", o.addr).
				Mend("Drop the address that you do not want with state rm.")
			if id == askedFor {
				problem = diag.Errorf(diag.Pos{}, "the state has this object already, as %s", o.addr).Mend("To rename it, use infra.Moved or state mv.")
			}
			s.OK(problem)
			return
		}
	}
}
