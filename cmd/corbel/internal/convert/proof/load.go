package proof

import (
	"maps"
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/corbel-iac/corbel/internal/diag"
	"github.com/corbel-iac/corbel/internal/frontend/golang"
	"github.com/corbel-iac/corbel/internal/frontend/hcl"
	"github.com/corbel-iac/corbel/internal/modules"
	"github.com/corbel-iac/corbel/internal/program"
	"github.com/corbel-iac/corbel/internal/program/expr"
	"github.com/corbel-iac/corbel/internal/program/link"
	"github.com/corbel-iac/corbel/internal/program/vars"
)

// Workspace is what both sides are given. No program spells it out, so only one that asks for the workspace has it.
const Workspace = "any-workspace"

// Origin says where a configuration is.
type Origin struct {
	// Source is its directory, and Fetched one that holds the remote modules which that lacks. Both are absolute.
	Source, Fetched string
	// BackendConfig adds to the backend block, as OpenTofu's -backend-config does.
	BackendConfig map[string]string
	// Fetch, unless it is nil, takes the place of Fetched.
	Fetch modules.Locator `json:"-"`
}

// Original is a loaded configuration.
type Original struct {
	*program.Config
	Backend Backend
}

// Load reads the configuration, and links its graph.
func (o Origin) Load() (*Original, error) {
	host := &reader{}
	given := vars.Read(vars.Sources{Dir: o.Source})
	result := golang.Run(func(root *golang.Scope) {
		host.Host = root.Unplaced()
		hcl.Include(host, hcl.Dir{Path: "."}, hcl.Located(o.locator()))
	}, golang.Inputs{Dir: o.Source, Workspace: Workspace, Lookup: func(v *program.Variable) (cty.Value, diag.List) {
		value, problems := given.Value(v)
		return value.Value, problems
	}})
	problems := result.Problems
	if !problems.HasErrors() {
		problems, _ = link.Graph(result.Config)
	}
	if problems.HasErrors() {
		return nil, problems.Only(diag.Error).Sorted()
	}
	noteElements(result.Config)
	backend, err := o.backend(host.block)
	return &Original{result.Config, backend}, err
}

func (o Origin) locator() modules.Locator {
	if o.Fetch != nil {
		return either{modules.Installed(o.Source), o.Fetch}
	}
	return either{modules.Installed(o.Source), modules.Installed(o.Fetched)}
}

// either prefers the modules that the stack has been running with.
type either struct{ installed, fetched modules.Locator }

func (e either) Locate(call modules.Call) (modules.Package, error) {
	if pkg, err := e.installed.Locate(call); err == nil {
		return pkg, nil
	}
	return e.fetched.Locate(call)
}

// reader keeps the backend block.
type reader struct {
	golang.Host
	block backendBlock
}

func (r *reader) Backend(kind string, settings map[string]cty.Value, pos diag.Pos) {
	r.block = backendBlock{kind, maps.Clone(settings), pos}
}

// noteElements tells each.value what it ranges over, as a loop's symbols know already.
func noteElements(c *program.Config) {
	note := func(over expr.Expr, exprs ...expr.Expr) {
		for _, e := range slices.DeleteFunc(exprs, func(e expr.Expr) bool { return e == nil }) {
			expr.Walk(e, func(e expr.Expr) bool {
				if symbol, ok := e.(*expr.Symbol); ok && symbol.Role == expr.EachValue {
					symbol.Of = over
				}
				return true
			})
		}
	}
	for _, r := range c.Resources {
		r.Body.Each(func(_ string, e expr.Expr) { note(r.ForEach, e) })
	}
	for _, v := range c.Values {
		if v.Variable != nil {
			note(v.Module.ForEach, v.Expr)
		}
	}
}
