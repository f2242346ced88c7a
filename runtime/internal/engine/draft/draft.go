// Package draft finds the declaration of an object that exists. A schema tells neither the defaults of
// arguments nor which of them conflict, so it has the provider validate and plan one variant after another.
package draft

import (
	"context"
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/corbel-iac/corbel/internal/addrs"
	"github.com/corbel-iac/corbel/internal/diag"
	"github.com/corbel-iac/corbel/internal/marks"
	"github.com/corbel-iac/corbel/internal/provider"
	"github.com/corbel-iac/corbel/internal/provider/objchange"
	"github.com/corbel-iac/corbel/runtime/internal/engine/calls"
)

// Set is the drafts of one resource type.
type Set struct {
	Type     string
	Provider addrs.ProviderConfig
	Schema   *provider.Schema
	Drafts   []Draft
	// Tracked has the addresses of the state's objects by their IDs. One that several share has an empty address.
	Tracked map[string]string
}

// Draft is the declaration and the import of one object.
type Draft struct {
	Name string
	// Arguments has only those to write. Blocks are objects of the same kind, in a tuple or an object if there can be several.
	// A secret is marked, and a value that the provider needs but does not read back is unknown.
	Arguments cty.Value
	// Ignored names the arguments and blocks that a plan would change, whatever is written for them.
	Ignored []string
	// Import is the ID or the identity, and is marked if it holds a secret.
	Import cty.Value
}

// Of finds the arguments of an object, and warns if a plan would still do more than import it.
// It takes a text for a secret if strike changes it.
func Of(ctx context.Context, s *calls.Subject, existing provider.Object, naming cty.Value, strike func(string) string) Draft {
	search := search{judge: judge{ctx, *s, existing}, root: objectOf(s.Schema.Block, existing.State, cty.Path{})}
	search.flaws = search.flawsOf(search.root.config())
	for search.improve() {
	}
	if len(search.flaws.errors) == 0 {
		search.dropDefaults()
	}
	isSecret := func(v cty.Value) (found bool) {
		for _, inner := range cty.DeepValues(v) {
			found = found || inner.Type() == cty.String && !inner.IsNull() && strike(inner.AsString()) != inner.AsString()
		}
		return found
	}
	d := Draft{Name: s.Addr.Instance.Resource.Name, Arguments: search.root.written(isSecret), Ignored: search.ignore(), Import: naming}
	if isSecret(naming) {
		d.Import = conceal(naming)
	}
	s.OK(search.warnings()...)
	return d
}

func conceal(v cty.Value) cty.Value { return v.Mark(marks.Sensitive) }

// search holds the best declaration so far.
type search struct {
	judge
	root  object
	flaws flaws
}

// try leaves out those of the parts that are in and puts in the others, and keeps that if the result is acceptable.
func (s *search) try(acceptable func(next flaws) bool, parts ...*part) {
	toggle := func() {
		for _, p := range parts {
			p.omitted = !p.omitted
		}
	}
	if len(parts) == 0 || s.ctx.Err() != nil {
		return
	}
	toggle()
	if next := s.flawsOf(s.root.config()); acceptable(next) {
		s.flaws = next
	} else {
		toggle()
	}
}

// improve goes through the parts once, and reports whether another pass may mend more. It takes one out only when adding none helps.
func (s *search) improve() bool {
	before := s.flaws
	for _, top := range s.root.parts {
		s.mendEach(top, true)
		// An element of a set differs until all that it lacks is back.
		s.mend(top, slices.DeleteFunc(top.all(), func(p *part) bool { return !p.omitted || !p.value.RawEquals(cty.False) })...)
		s.mend(top, slices.DeleteFunc(top.all(), func(p *part) bool { return !p.omitted || p.value.IsNull() })...)
	}
	for _, top := range s.root.parts {
		if s.flaws.compare(before) == 0 {
			s.mendEach(top, false)
		}
	}
	return s.flaws.compare(before) < 0 && !s.flaws.none()
}

func (s *search) mendEach(top *part, omitted bool) {
	for _, p := range top.all() {
		if p.omitted == omitted && !p.required {
			s.mend(top, p)
		}
	}
}

func (s *search) mend(top *part, parts ...*part) {
	if !s.flaws.none() && s.suspects(top) {
		s.try(func(next flaws) bool { return next.compare(s.flaws) < 0 }, parts...)
	}
}

// suspects spares the provider the variants that cannot help. Its errors need not say which argument they are about.
func (s *search) suspects(top *part) bool {
	return s.flaws.planned.IsNull() || top.computed || !objchange.Equal(top.value, s.flaws.planned.GetAttr(top.name))
}

// dropDefaults leaves out what neither the object nor a new one would be any different without.
// That the plan stays empty is not enough: it does for any argument that the provider can compute, such as a name.
func (s *search) dropDefaults() {
	for _, p := range s.root.all() {
		if !p.omitted && !p.required {
			s.try(func(next flaws) bool {
				return next.compare(s.flaws) <= 0 && (p.deprecated || p.isBlank() || s.isDefault(p))
			}, p)
		}
	}
}

// isDefault is for a part that is left out, without any change to the plan.
func (s *search) isDefault(p *part) bool {
	if p.path != nil {
		if created := s.created(s.root.config()); !created.IsNull() {
			value, _ := objchange.At(created, p.path)
			return objchange.Equal(value, p.value)
		}
	}
	return !p.computed && p.objects == nil
}

// ignore finds the arguments that would change the object, and so must be kept as they are.
func (s *search) ignore() []string {
	names := s.changed(s.flaws)
	if len(names) == 0 {
		return nil
	}
	next := s.flawsOf(s.root.config(), names...)
	if next.compare(s.flaws) >= 0 {
		return nil
	}
	// The others only followed from these.
	for _, name := range slices.Clone(names) {
		fewer := slices.DeleteFunc(slices.Clone(names), func(other string) bool { return other == name })
		if s.flawsOf(s.root.config(), fewer...).compare(next) <= 0 {
			names = fewer
		}
	}
	s.flaws = next
	return names
}

func (s *search) warnings() diag.List {
	warnings := s.flaws.errors.AsWarnings()
	for i := range warnings {
		warnings[i].Summary = "the provider refuses the declaration as it is printed: " + warnings[i].Summary
	}
	if s.flaws.differences > 0 {
		warnings = append(warnings, diag.Warnf(diag.Pos{}, "the first plan will also change this object").
			Mend("No declaration was found that leaves it as it is. Read what the plan says of: %s", strings.Join(s.changed(s.flaws), ", ")))
	}
	return warnings
}
