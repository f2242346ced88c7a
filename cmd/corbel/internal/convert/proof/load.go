package proof

import (
	"bytes"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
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
	if err := o.refuseExport(); err != nil {
		return nil, err
	}
	host := &reader{}
	result := golang.Run(func(root *golang.Scope) {
		host.Host = root.Unplaced()
		hcl.Include(host, hcl.Dir{Path: "."}, hcl.Located(o.locator()))
	}, o.inputs(o.Source))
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

// refuseExport stops at a file that the loader would pass over, and so leave out of both sides.
func (o Origin) refuseExport() error {
	names, _ := fs.Glob(os.DirFS(o.Source), "*.tf") // The loader reports a directory that cannot be read.
	for _, name := range names {
		file := filepath.Join(o.Source, name)
		if content, _ := os.ReadFile(file); bytes.HasSuffix(bytes.TrimSpace(content), []byte(program.NotIncluded)) {
			return diag.Errorf(diag.Pos{File: file}, "this file is the export of a Go program that includes its directory").
				Mend("Use that program. To convert the file all the same, delete its last line.")
		}
	}
	return nil
}

// inputs are those of a run in a directory. Its variable files count where HCL needs a value before the plan.
func (o Origin) inputs(dir string) golang.Inputs {
	given := vars.Read(vars.Sources{Dir: dir, Environ: os.Environ()})
	return golang.Inputs{Dir: dir, Workspace: Workspace, Modules: o.locator(), Lookup: func(v *program.Variable) (cty.Value, diag.List) {
		value, problems := given.Value(v)
		return value.Value, problems
	}}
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
