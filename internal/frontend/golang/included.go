package golang

import (
	"os"
	"path/filepath"
	"reflect"

	"github.com/corbel-iac/corbel/internal/diag"
	"github.com/corbel-iac/corbel/internal/frontend/golang/govalue"
)

// Adopt takes over what OpenTofu would find in an included directory if that were its working one: the
// variable files and the locked versions. Without them the same HCL would plan something else.
func (h Host) Adopt(dir string) {
	if !filepath.IsAbs(dir) {
		dir = filepath.Join(h.Dir(), dir)
	}
	included, err := os.Stat(filepath.Clean(dir))
	if working, _ := os.Stat(filepath.Clean(h.Dir())); err != nil || h.module.Parent != nil || os.SameFile(included, working) {
		return
	}
	if include := h.program.inputs.Include; include != nil {
		for _, problem := range include(dir).At(h.pos, "") {
			h.Report(problem)
		}
	}
	h.Later(func() {
		for _, r := range h.Config().Requirements {
			r.LockedIn = append(r.LockedIn, dir)
		}
	})
}

// ProviderHandle makes the empty struct that settings points to the handle of a configuration that is declared elsewhere.
func (s *Scope) ProviderHandle(alias string, settings any) {
	p, pos, target := s.program, govalue.Caller(), reflect.ValueOf(settings)
	of := p.usable(target.Type().Elem(), pos)
	if of == nil {
		return
	}
	provider := p.configuration(&p.require(of, pos).Requirement, alias)
	target.Elem().Set(of.Clone(target.UnsafePointer(), true).Elem())
	(*of.OriginAt(target.UnsafePointer())).Provider = provider
	p.later = append(p.later, func() {
		if alias != "" && !provider.Declared {
			p.report(diag.Errorf(pos, "the provider %s is not declared", provider.Addr).Mend("Include a provider block with that alias, or call infra.Alias."))
		} else if provider.ForEach != nil {
			p.report(diag.Errorf(pos, "the provider %s has for_each, and Go cannot pick one of its instances", provider.Addr).
				Mend("Keep what uses it in HCL, or loop over infra.Alias in its place."))
		}
	})
}
