package calls

import (
	"context"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/corbel-iac/corbel/internal/addrs"
	"github.com/corbel-iac/corbel/internal/diag"
	"github.com/corbel-iac/corbel/internal/marks"
	"github.com/corbel-iac/corbel/internal/program"
	"github.com/corbel-iac/corbel/internal/program/values"
	"github.com/corbel-iac/corbel/internal/provider/objchange"
	"github.com/corbel-iac/corbel/internal/provider/schema"
	"github.com/corbel-iac/corbel/runtime/internal/engine/job"
)

// Opened is one instance of an ephemeral resource.
type Opened struct {
	// Value has its marks. What the provider computes is unknown if it was not opened after all.
	Value cty.Value
	// Close is nil then.
	Close func()
}

// Open opens an instance between its conditions, unless its arguments are not known or it is told to wait.
// Its provider is configured. The job closes it in the end, whether or not this succeeds.
func Open(ctx context.Context, j *job.Job, r *program.Resource, instance values.Instance, wait bool) (Opened, bool) {
	failed := Opened{Value: cty.DynamicVal}
	p, ok := j.Pick(r, instance.Of(r), instance.Scope)
	if p == nil {
		return failed, ok
	}
	defer j.Hold(p)()
	client, ok := j.Start(p)
	if !ok {
		return failed, false
	}
	s, ok := About(j, instance.Of(r).Current(), p, client)
	if !ok {
		return failed, false
	}
	decided, ok := s.Check(instance.Scope, r.Lifecycle.Preconditions)
	if !ok {
		return failed, false
	}
	c, ok := s.Evaluate(instance.Scope)
	if !ok || !s.Validate(ctx, c) {
		return failed, false
	}
	if wait || !decided || !c.Value.IsWhollyKnown() {
		return Opened{Value: s.Mark(objchange.PlannedData(s.Schema.Block, c.Value), c.Sensitive).Mark(marks.Ephemeral)}, true
	}
	result, lease, problems := s.opener.Open(ctx, s.TypeName(), c.Value)
	if problems.HasErrors() {
		return failed, s.Answered(ctx, problems)
	}
	opened := Opened{Close: j.KeepOpen(p, s.opener, s.Addr, lease)}
	if s.OK(problems...); result.IsNull() || !result.IsWhollyKnown() {
		return failed, s.Bug("opened an ephemeral resource as null or unknown")
	}
	marked := s.Mark(result, c.Sensitive)
	j.Report.Conceal(marked)
	opened.Value = marked.Mark(marks.Ephemeral)
	_, ok = s.Check(instance.Scope.Self(opened.Value), r.Lifecycle.Postconditions)
	return opened, ok
}

// storedEphemerals refuses ephemeral values in arguments that are stored. Synth has done that where it knows the
// schema, and has listed the uses in loaded HCL. The marks, at these paths, catch whatever it has overlooked.
func (s *Subject) storedEphemerals(paths []cty.Path) (problems diag.List) {
	if s.Resource.IsEphemeral() {
		return nil
	}
	for _, use := range s.Resource.EphemeralUses {
		if !mayBeWriteOnly(s.Schema.Block, use.Attribute) {
			problems = append(problems, use.Refusal(program.NotWriteOnly))
		}
	}
	if problems != nil {
		return problems
	}
	for _, path := range paths {
		if s.Resource.Addr.Mode != addrs.Managed || !objchange.IsWriteOnlyPath(s.Schema.Block, path) {
			problems = append(problems, program.EphemeralUse{Attribute: objchange.FormatPath(path[:min(1, len(path))])}.Refusal(program.NotWriteOnly))
		}
	}
	return problems
}

// mayBeWriteOnly leaves it to the marks if the argument at a dotted path has members of its own.
func mayBeWriteOnly(b *schema.Block, path string) bool {
	name, rest, inBlock := strings.Cut(path, ".")
	if nested := b.Blocks[name]; nested != nil {
		return !inBlock || mayBeWriteOnly(nested.Block, rest)
	}
	attribute := b.Attributes[name]
	return attribute == nil || attribute.WriteOnly || attribute.Nested != nil
}
