package engine

import (
	"github.com/corbel-iac/corbel/internal/diag"
	"github.com/corbel-iac/corbel/runtime/internal/engine/planner"
	"github.com/corbel-iac/corbel/runtime/internal/plan"
)

// Request says what to plan.
type Request = planner.Request

// checkRequest refuses choices that exclude each other.
func checkRequest(r Request) error {
	switch {
	case len(r.Targets) > 0 && len(r.Excludes) > 0:
		return diag.List{diag.Errorf(diag.Pos{}, "a run cannot both target and exclude").Mend("Leave out --target or --exclude, or their options in Go.")}
	case r.Mode != plan.Normal && len(r.Replace) > 0:
		return diag.List{diag.Errorf(diag.Pos{}, "a destroy or a refresh cannot replace anything").Mend("Leave out --replace, or runtime.Replace in Go.")}
	case r.Mode == plan.RefreshOnly && r.Refresh == planner.ReadNone:
		return diag.List{diag.Errorf(diag.Pos{}, "a refresh cannot skip refreshing").Mend("Leave out --refresh=false, or runtime.SkipRefresh in Go.")}
	case r.Mode == plan.RefreshOnly && r.Refresh == planner.ReadChanged:
		return diag.List{diag.Errorf(diag.Pos{}, "a refresh changes no object, so it would read none").Mend("Leave out --refresh=changed, or runtime.RefreshChanged in Go.")}
	}
	return nil
}
