package files_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"
	"github.com/zclconf/go-cty/cty"

	"github.com/corbel-iac/corbel/internal/addrs"
	"github.com/corbel-iac/corbel/internal/diag"
	"github.com/corbel-iac/corbel/internal/provider"
	"github.com/corbel-iac/corbel/internal/provider/objchange"
	"github.com/corbel-iac/corbel/internal/provider/plugin"
	"github.com/corbel-iac/corbel/internal/provider/schema"
	"github.com/corbel-iac/corbel/providers/internal/files"
)

const (
	file      = "files_file"
	directory = "files_directory"
)

type arguments map[string]string

// driver makes an engine's calls to the provider's process, and holds its answers to an engine's rules.
type driver struct {
	t        *testing.T
	root     string
	provider provider.Provider
}

func launch(t *testing.T) provider.Provider {
	source, err := addrs.ParseSource(files.Source)
	require.NoError(t, err)
	p, err := plugin.Start(t.Context(), plugin.Executable{Source: source}, plugin.Options{})
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, p.Close()) })
	return p
}

// start uses a root that does not exist yet, in a directory that is otherwise empty.
func start(t *testing.T) driver { return startIn(t, filepath.Join(t.TempDir(), "the root")) }

func startIn(t *testing.T, root string) driver {
	d := driver{t, root, launch(t)}
	d.beginRun()
	return d
}

func (d driver) beginRun() {
	require.Empty(d.t, d.provider.Configure(d.t.Context(), rootConfig(cty.StringVal(d.root))))
}

func rootConfig(root cty.Value) cty.Value { return cty.ObjectVal(map[string]cty.Value{"root": root}) }

// object is one resource. Its state is null while it does not exist.
type object struct {
	driver
	typeName string
	block    *schema.Block
	state    cty.Value
}

func (d driver) declare(typeName string) *object {
	found, err := d.provider.Schema().Resources.Lookup(typeName)
	require.NoError(d.t, err)
	return &object{d, typeName, found.Block, cty.NullVal(found.Block.Type())}
}

func (d driver) create(typeName string, args arguments) *object {
	d.t.Helper()
	o := d.declare(typeName)
	require.Empty(d.t, o.apply(args))
	return o
}

func (d driver) adopt(typeName, id string) (*object, diag.List) {
	o := d.declare(typeName)
	imported, problems := d.provider.Import(d.t.Context(), provider.ImportRequest{TypeName: typeName, ID: id})
	if problems.HasErrors() {
		return o, problems
	}
	o.state = imported[0].Object.State
	return o, o.refresh()
}

func (o *object) get(name string) string { return o.state.GetAttr(name).AsString() }

// config is null for nil arguments.
func (o *object) config(args arguments) cty.Value {
	if args == nil {
		return cty.NullVal(o.block.Type())
	}
	values := o.block.Empty().AsValueMap()
	for name, value := range args {
		values[name] = cty.StringVal(value)
	}
	return cty.ObjectVal(values)
}

func (o *object) plan(args arguments) (provider.PlanResponse, diag.List) {
	o.t.Helper()
	config := o.config(args)
	request := provider.PlanRequest{TypeName: o.typeName, Prior: provider.Object{State: o.state}, Config: config}
	if args == nil {
		o.beginRun() // no run deletes what it made
		return o.provider.Plan(o.t.Context(), request)
	}
	if problems := o.provider.ValidateResource(o.t.Context(), o.typeName, config); problems.HasErrors() {
		return provider.PlanResponse{}, problems
	}
	request.Proposed = objchange.ProposedNew(o.block, o.state, config)
	response, problems := o.provider.Plan(o.t.Context(), request)
	if !problems.HasErrors() {
		require.Empty(o.t, objchange.CheckPlan(o.block, o.state, config, response.Planned.State))
	}
	return response, problems
}

// settled reports whether the plan is empty after a refresh.
func (o *object) settled(args arguments) bool {
	o.t.Helper()
	require.Empty(o.t, o.refresh())
	response, problems := o.plan(args)
	require.Empty(o.t, problems)
	return objchange.Equal(o.state, response.Planned.State)
}

// apply deletes the object if args is nil.
func (o *object) apply(args arguments) diag.List {
	o.t.Helper()
	response, problems := o.plan(args)
	if problems.HasErrors() {
		return problems
	}
	require.Empty(o.t, response.RequiresReplace)
	return o.carryOut(response.Planned, args)
}

func (o *object) carryOut(planned provider.Object, args arguments) diag.List {
	o.t.Helper()
	result, problems := o.provider.Apply(o.t.Context(),
		provider.ApplyRequest{TypeName: o.typeName, Prior: o.state, Planned: planned, Config: o.config(args)})
	if o.state = result.New.State; !problems.HasErrors() {
		require.Empty(o.t, objchange.CheckCompatible(o.block, planned.State, o.state))
	}
	return problems
}

func (o *object) refresh() diag.List {
	read, problems := o.provider.Read(o.t.Context(), o.typeName, provider.Object{State: o.state})
	if !problems.HasErrors() {
		o.state = read.State
	}
	return problems
}

func (d driver) path(name string) string { return filepath.Join(d.root, name) }

func (d driver) read(name string) string {
	d.t.Helper()
	content, err := os.ReadFile(d.path(name))
	require.NoError(d.t, err)
	return string(content)
}

func (d driver) write(name, content string) {
	d.t.Helper()
	require.NoError(d.t, os.MkdirAll(filepath.Dir(d.path(name)), 0o755))
	require.NoError(d.t, os.WriteFile(d.path(name), []byte(content), 0o644))
}

func (d driver) list(name string) []string {
	d.t.Helper()
	entries, err := os.ReadDir(d.path(name))
	require.NoError(d.t, err)
	var names []string
	for _, entry := range entries {
		names = append(names, entry.Name())
	}
	return names
}
