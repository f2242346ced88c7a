// Package calls makes the provider calls about one object that planning and applying share, and checks the answers.
package calls

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/zclconf/go-cty/cty"
	ctyjson "github.com/zclconf/go-cty/cty/json"

	"github.com/corbel-iac/corbel/internal/addrs"
	"github.com/corbel-iac/corbel/internal/diag"
	"github.com/corbel-iac/corbel/internal/marks"
	"github.com/corbel-iac/corbel/internal/program"
	"github.com/corbel-iac/corbel/internal/provider"
	"github.com/corbel-iac/corbel/internal/provider/objchange"
	"github.com/corbel-iac/corbel/internal/provider/schema"
	"github.com/corbel-iac/corbel/runtime/internal/engine/job"
	"github.com/corbel-iac/corbel/runtime/internal/engine/report"
	"github.com/corbel-iac/corbel/runtime/internal/plan"
	"github.com/corbel-iac/corbel/runtime/internal/state"
)

// Subject is one object and the process that serves it. Its methods report
// their problems, at the user's line, and return whether they succeeded.
type Subject struct {
	job  *job.Job
	Addr addrs.Object
	// Resource is nil for an object that the program no longer declares.
	Resource *program.Resource
	Provider *job.Provider
	Client   provider.Provider
	Schema   *schema.Resource
	// Postpone, if set, lets the provider answer that it cannot plan the object yet, and hears what it said.
	Postpone func(diag.List)
	// Overhear, if set, gets all problems in place of the report.
	Overhear func(diag.List)

	// opener is set if the provider has ephemeral resources.
	opener provider.Opener
	// echoes lists the parts that are known to repeat a secret, and related the values whose secrets others may repeat.
	echoes  []cty.Path
	related []cty.Value
	// configured is unset until the program has been evaluated for it.
	configured cty.Value
}

// About looks up the schema of an object.
func About(j *job.Job, addr addrs.Object, p *job.Provider, client provider.Provider) (*Subject, bool) {
	resource := addr.Instance.Resource
	s := &Subject{job: j, Addr: addr, Resource: j.Config.ByAddr[resource.Declaration()], Provider: p, Client: client}
	var err error
	if s.Schema, err = client.Schema().Catalog(resource.Mode).Lookup(resource.Type); errors.Is(err, provider.ErrNoSuchType) {
		err = s.noSuchType()
	}
	s.opener, _ = client.(provider.Opener)
	var problems diag.List
	s.Client, problems = j.WithMeta(client, p.Addr.Source, resource.Module.Call())
	return s, s.OK(append(problems, diag.FromError(err)...)...)
}

func (s *Subject) noSuchType() diag.Diagnostic {
	pkg := s.job.Pool.Package(s.Provider.Addr.Source)
	problem := diag.Errorf(diag.Pos{}, "provider %s %s has no type %s", pkg.Source, pkg.Version, s.TypeName())
	if s.Resource == nil {
		return problem.Mend("Use a version of the provider that has it, or drop the object with state rm.")
	}
	return problem.Mend("The bindings do not match the provider in use. Regenerate them with\n"+
		"  corbel gen %s@%s --out DIR\nor pin the version that they were made from.", s.Provider.Config.Addr.Source, pkg.Version)
}

// TypeName is the resource type.
func (s *Subject) TypeName() string { return s.Addr.Instance.Resource.Type }

// Null is the value of the object while it does not exist.
func (s *Subject) Null() cty.Value { return cty.NullVal(s.Schema.Block.Type()) }

// OK adds problems about the object, and reports whether none is an error.
func (s *Subject) OK(problems ...diag.Diagnostic) bool {
	if s.Overhear != nil {
		s.Overhear(problems)
		return !diag.List(problems).HasErrors()
	}
	return s.job.ReportAt(s.Addr, problems...)
}

// Answered is OK for a call that an interrupt may have cut short, which is no problem to report.
func (s *Subject) Answered(ctx context.Context, problems diag.List) bool {
	return ctx.Err() == nil && s.OK(problems...)
}

// Behaved reports broken rules as the provider's bugs. Each summary continues "provider NAME".
func (s *Subject) Behaved(broken ...diag.Diagnostic) bool {
	for i, problem := range broken {
		broken[i].Summary = fmt.Sprintf("provider %s %s", s.Provider.Addr, problem.Summary)
		broken[i].Detail = "This is a bug in the provider. Report it to the provider's maintainers."
	}
	return s.OK(broken...)
}

// Bug reports one broken rule, and returns false.
func (s *Subject) Bug(what string) bool { return s.Behaved(diag.Diagnostic{Summary: what}) }

// Mark marks a value as sensitive at the paths and wherever the schema asks for it, and marks the echoes of secrets in it.
func (s *Subject) Mark(value cty.Value, paths []cty.Path) cty.Value {
	marked := objchange.Mark(value, slices.Concat(paths, objchange.SensitivePaths(s.Schema.Block, value)))
	marked = objchange.Echoes{
		Type: s.TypeName(), Block: s.Schema.Block, Related: slices.Concat(s.related, s.Provider.Defaults), Others: s.job.SecretsAround(s.Resource),
		Configured: s.configured,
	}.Mark(objchange.MarkAs(marks.Echo, marked, s.echoes))
	s.job.NoteSecrets(s.Addr.Instance.Declaration(), marked)
	return marked
}

// MarkStored is Mark for a value that was stored, or read again since.
func (s *Subject) MarkStored(value cty.Value, stored *state.Object) cty.Value {
	s.echoes = stored.EchoPaths
	return s.Mark(value, stored.SensitivePaths)
}

// Follows keeps the secrets of the object's earlier value hidden for as long as later ones repeat them.
func (s *Subject) Follows(before cty.Value) { s.related = append(s.related, before) }

// Encode returns a copy of base, which may be nil, that holds what the provider
// returned. marked is its state with marks.
func (s *Subject) Encode(base *state.Object, object provider.Object, marked cty.Value) (*state.Object, bool) {
	var encoded state.Object
	if base != nil {
		encoded = *base
	}
	encoded.Provider = s.Provider.Addr
	if s.Provider.InUse != "" && s.Addr.Instance.Resource.Mode == addrs.Managed {
		encoded.Settings = s.Provider.InUse
	}
	encoded.SchemaVersion, encoded.FlatAttributes, encoded.Private = uint64(s.Schema.Version), nil, object.Private
	encoded.Identity, encoded.IdentitySchemaVersion = nil, 0
	_, paths := objchange.Split(marked)
	encoded.SensitivePaths, encoded.EchoPaths = paths[marks.Sensitive], paths[marks.Echo]
	var err error
	encoded.Attributes, err = ctyjson.Marshal(object.State, s.Schema.Block.Type())
	if err == nil && !object.Identity.IsNull() && s.Schema.Identity != nil {
		encoded.IdentitySchemaVersion = uint64(s.Schema.IdentityVersion)
		encoded.Identity, err = ctyjson.Marshal(cty.UnknownAsNull(object.Identity), s.Schema.Identity.Type())
	}
	if err != nil {
		return nil, s.Bug("returned a value that cannot be stored: " + err.Error())
	}
	return &encoded, true
}

// Step describes a call about the object. value may have marks.
func (s *Subject) Step(action plan.Action, value cty.Value) plan.Step {
	return plan.Step{Addr: s.Addr, Provider: s.Provider.Addr, Action: action, ObjectID: ObjectID(value)}
}

// ObjectID is the attribute "id", if it may be shown. Providers often build it from an argument, which may be a secret.
func ObjectID(value cty.Value) string {
	if value.IsNull() || !value.Type().IsObjectType() || !value.Type().HasAttribute("id") {
		return ""
	}
	if id := value.GetAttr("id"); id.Type() == cty.String && !id.IsMarked() && id.IsKnown() && !id.IsNull() &&
		!report.Reveals(id.AsString(), value) {
		return id.AsString()
	}
	return ""
}
