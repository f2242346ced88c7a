package planner

import (
	"context"
	"slices"

	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"

	"github.com/corbel-iac/corbel/internal/addrs"
	"github.com/corbel-iac/corbel/internal/diag"
	"github.com/corbel-iac/corbel/internal/program"
	"github.com/corbel-iac/corbel/internal/program/eval"
	"github.com/corbel-iac/corbel/internal/program/values"
	"github.com/corbel-iac/corbel/internal/provider"
	"github.com/corbel-iac/corbel/internal/provider/objchange"
	"github.com/corbel-iac/corbel/runtime/internal/engine/calls"
	"github.com/corbel-iac/corbel/runtime/internal/engine/job"
	"github.com/corbel-iac/corbel/runtime/internal/engine/report"
	"github.com/corbel-iac/corbel/runtime/internal/engine/schedule"
	"github.com/corbel-iac/corbel/runtime/internal/plan"
	"github.com/corbel-iac/corbel/runtime/internal/state"
)

func compareImports(a, b eval.Import) int { return a.To.Compare(b.To) }

func (p *planner) importOf(r *program.Resource, addr addrs.Instance) *eval.Import {
	imports := p.nodes[r.Node.Index].imports
	if i, found := slices.BinarySearchFunc(imports, eval.Import{To: addr}, compareImports); found {
		return &imports[i]
	}
	return nil
}

// expandImports lists the imports of a resource in order, as far as they are known.
func (p *planner) expandImports(r addrs.Declaration) (imports []eval.Import, known bool, problems diag.List) {
	known = true
	for _, declared := range p.imports[r] {
		own, ok, more := p.Evaluator.Scope(p.table).Imports(declared)
		imports, known, problems = append(imports, own...), known && ok, append(problems, more.At(declared.Pos, r.String())...)
	}
	slices.SortStableFunc(imports, compareImports)
	for i := 1; i < len(imports); i++ {
		if earlier := imports[i-1]; earlier.To == imports[i].To {
			problems = append(problems, diag.Errorf(imports[i].Declared.Pos, "%s is already imported at %s", earlier.To, earlier.Declared.Pos).
				Mend("Import each instance once."))
		}
	}
	return imports, known, problems
}

// importsKnown checks the imports of a resource that has been expanded, and reports whether all can be done now.
func (p *planner) importsKnown(r *program.Resource) bool {
	n := &p.nodes[r.Node.Index]
	imports, known, problems := p.expandImports(r.Addr)
	for _, one := range imports {
		if n.current(one.To) != nil || !p.covers(one.To) {
			continue
		}
		value, more := one.Scope.Value(one.Declared.Naming())
		if one.Declared.Optional && value.IsNull() {
			continue
		}
		if p.drops(r, one.To) {
			more = append(more, noSuchInstance(one.To))
		}
		n.imports, known = append(n.imports, one), known && value.IsWhollyKnown()
		problems = append(problems, more.At(one.Declared.Pos, one.To.String())...)
	}
	if !p.Report.Add(problems...) {
		n.failed.Store(true)
	}
	return known
}

func noSuchInstance(addr addrs.Instance) diag.Diagnostic {
	return diag.Errorf(diag.Pos{}, "cannot import to %s, which the program does not declare", addr).
		Mend("Declare the resource first, and check the address and its key.")
}

// planImport adds the object that a declaration names to the objects. The result is nil after an error.
func (p *planner) planImport(ctx context.Context, s *calls.Subject, one *eval.Import, c calls.Configuration,
	task *schedule.Task,
) (*storedObject, *plan.Import) {
	declared := one.Declared
	marked, _ := one.Scope.Value(declared.Naming()) // importsKnown has reported its problems.
	p.Report.Conceal(marked)
	request, problems := importRequest(s, declared, marked)
	if !s.OK(problems.At(declared.Pos, "")...) {
		return nil, nil
	}
	shown := &plan.Import{ID: request.ID, Identity: request.Identity}
	if marked.ContainsMarked() {
		shown = &plan.Import{ID: report.Hidden}
	}
	step := p.beginRead(s, cty.NilVal, task)
	o := adopt(ctx, s, request, c.Sensitive)
	if p.endRead(&step, o != nil); o != nil {
		p.Report.Conceal(o.value())
		// Some objects, such as a password, are imported by their secret.
		shown.ID = report.Strike(shown.ID, o.value())
		p.note(func(*plan.Plan) { p.objects = append(p.objects, o) })
	}
	return o, shown
}

func importRequest(s *calls.Subject, declared *program.Import, marked cty.Value) (provider.ImportRequest, diag.List) {
	request := provider.ImportRequest{TypeName: s.TypeName()}
	value, _ := marked.UnmarkDeep()
	if declared.ID != nil {
		id, err := convert.Convert(value, cty.String)
		if err != nil || id.IsNull() || id.AsString() == "" {
			return request, diag.List{diag.Errorf(diag.Pos{}, "the ID to import must be a string that is not empty")}
		}
		request.ID = id.AsString()
		return request, nil
	}
	block := s.Schema.Identity
	if block == nil {
		return request, diag.List{diag.Errorf(diag.Pos{}, "%s has no identity to import it by", s.TypeName()).Mend("Import it by its ID.")}
	}
	if value.IsNull() || !value.Type().IsObjectType() && !value.Type().IsMapType() {
		return request, diag.List{diag.Errorf(diag.Pos{}, "the identity to import must be an object")}
	}
	var problems diag.List
	given, members := value.AsValueMap(), block.Empty().AsValueMap()
	for name, member := range given {
		var err error
		if attribute := block.Attributes[name]; attribute == nil {
			problems = append(problems, diag.Errorf(diag.Pos{}, "the identity of %s has no attribute %q", s.TypeName(), name))
		} else if members[name], err = convert.Convert(member, attribute.Type); err != nil {
			problems = append(problems, diag.Errorf(diag.Pos{}, "%q of the identity must be a %s", name, attribute.Type.FriendlyName()))
		}
	}
	for name, attribute := range block.Attributes {
		if attribute.Required && given[name].IsNull() {
			problems = append(problems, diag.Errorf(diag.Pos{}, "the identity lacks %q, which %s needs", name, s.TypeName()))
		}
	}
	if problems == nil {
		request.Identity = cty.ObjectVal(members)
	}
	return request, problems
}

// adopt imports and reads one object. The result is nil after an error.
func adopt(ctx context.Context, s *calls.Subject, request provider.ImportRequest, sensitive []cty.Path) *storedObject {
	imported, problems := s.Client.Import(ctx, request)
	if !s.Answered(ctx, problems) {
		return nil
	}
	imported = slices.DeleteFunc(imported, func(i provider.Imported) bool { return i.TypeName != s.TypeName() || i.Object.State.IsNull() })
	if len(imported) > 1 {
		s.OK(diag.Errorf(diag.Pos{}, "the import names %d objects, and one address holds one", len(imported)))
		return nil
	}
	object, ok := provider.Object{State: s.Null()}, true
	if len(imported) == 1 {
		if object, ok = s.Accept(imported[0].Object); ok {
			object, ok = s.Read(ctx, object)
		}
	}
	if ok && object.State.IsNull() {
		ok = s.OK(diag.Errorf(diag.Pos{}, "cannot import it: provider %s finds no such object", s.Provider.Addr).
			Mend("Check the ID, and that the provider is configured for the right account and region."))
	}
	if !ok {
		return nil
	}
	stored, ok := s.Encode(nil, object, s.Mark(object.State, sensitive))
	if !ok {
		return nil
	}
	return &storedObject{addr: s.Addr, stored: stored, resource: s.Resource, provider: s.Provider, object: object, loaded: true, imported: true}
}

// Import finds an existing object for a declared instance, with its provider configured
// from the state. It returns what to store, or nil if the job has errors to report.
func Import(ctx context.Context, j *job.Job, stored *state.State, to addrs.Instance, id string) *state.Object {
	// Matching the state first shows the addresses that pending moves will fill.
	p := newPlanner(j, stored, Request{Mode: plan.RefreshOnly, Refresh: ReadNone}, History{})
	p.matchStored(ctx)
	r := j.Config.ByAddr[to.Declaration()]
	if r == nil || r.Addr.Mode != addrs.Managed {
		j.Report.Add(noSuchInstance(to).Mend("Check the address. To have a declaration printed, leave out the module and the key: import TYPE.NAME ID"))
		return nil
	}
	if !p.isVacant(to) {
		return nil
	}
	selected := make([]bool, len(p.nodes))
	for _, edge := range r.Node.Edges {
		selected[edge.To.Index] = true
	}
	through := j.ProviderOf(r)
	table := p.observe(ctx, selected, nil, through)
	if p.Report.Failed() || !through.IsBlock() && !p.reached(through) {
		return nil
	}
	instances, known, _ := table.Expand(j.Evaluator, r)
	instance, found := values.Find(instances, to)
	if !found && (known || !r.Fits(to) || table.Lacks(r.Module, to.Resource.Module)) {
		j.Report.Add(noSuchInstance(to))
		return nil
	}
	if !found {
		instance.Scope = j.Evaluator.Scope(table)
	}
	through, ok := j.Pick(r, to, instance.Scope)
	if through == nil && ok {
		j.ReportAt(to.Current(), diag.Errorf(diag.Pos{}, "the key of its provider depends on objects that do not exist yet").
			Mend("Apply those first, or use an import block, which waits for them."))
	}
	if through == nil || !p.reached(through) {
		return nil
	}
	s, ok := p.subject(to.Current(), through)
	if !ok {
		return nil
	}
	o := adopt(ctx, s, provider.ImportRequest{TypeName: s.TypeName(), ID: id}, declaredSecrets(s, instance.Scope))
	if o == nil {
		return nil
	}
	p.guardTracked(s, o, id)
	j.Stamp(o.stored, r)
	return o.stored
}

func (p *planner) isVacant(addr addrs.Instance) bool {
	return p.plan.State.Objects[addr.Current()] == nil ||
		p.ReportAt(addr.Current(), diag.Errorf(diag.Pos{}, "the state has an object at this address already, or one that moves there").
			Mend("To import another in its place, drop it first with state rm."))
}

// reached reports whether a provider has been configured from the state.
func (p *planner) reached(through *job.Provider) bool {
	ready := p.connections[through.Index].ready
	if !ready && !p.Report.Failed() {
		p.ReportOn(through, diag.List{diag.Errorf(diag.Pos{}, "its settings depend on objects that do not exist yet").
			Mend("Apply those first, or declare the import with infra.Import, which waits for them.")})
	}
	return ready
}

// declaredSecrets lists the arguments of an instance that the program makes sensitive. Mistakes in them are left to the next plan.
func declaredSecrets(s *calls.Subject, scope eval.Scope) []cty.Path {
	marked, _ := scope.Body(s.Resource.Body, s.Schema.Block)
	_, paths := objchange.Unmark(marked)
	return paths
}
