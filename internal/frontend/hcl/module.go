package hcl

import (
	"bytes"
	"io/fs"
	"path/filepath"
	"runtime"
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
	"golang.org/x/sync/errgroup"

	"github.com/corbel-iac/corbel/internal/addrs"
	"github.com/corbel-iac/corbel/internal/diag"
	"github.com/corbel-iac/corbel/internal/program"
)

// loader is one Include or Call, with all the modules below it.
type loader struct {
	host    Host
	config  *program.Config
	resolve Resolver
	// workingDir is absolute, and root is the value of path.root.
	workingDir, root string
	unbound          bool
	// parsed is by a directory's absolute path.
	parsed map[string]*directory
	// broken holds the modules whose files could not be read, so that nothing is said about what they lack.
	broken map[addrs.Call]bool
}

func newLoader(host Host, resolve Resolver) *loader {
	c := host.Config()
	workingDir, err := filepath.Abs(c.Environment.Dir)
	if err != nil {
		host.Report(diag.Errorf(host.Pos(), "cannot find the working directory: %v", err))
	}
	return &loader{
		host: host, config: c, resolve: resolve, workingDir: workingDir, root: ".",
		parsed: map[string]*directory{}, broken: map[addrs.Call]bool{},
	}
}

func (m *module) report(problems ...diag.Diagnostic) {
	for _, problem := range problems {
		m.host.Report(m.Blame(problem))
	}
}

func (m *module) errorf(pos diag.Pos, mend, format string, args ...any) {
	m.report(diag.Errorf(pos, format, args...).Mend("%s", mend))
}

// ok reports HCL's problems, and whether there are none.
func (m *module) ok(problems hcl.Diagnostics) bool {
	m.report(translated(problems)...)
	return len(problems) == 0
}

func (m *module) duplicate(pos diag.Pos, subject string, first diag.Pos) {
	m.errorf(pos, "Remove one of them, or give it another name.", "%s is already declared at %s", subject, first)
}

// directory is a module's files, with the overrides applied. The calls of a module share it.
type directory struct {
	content
	files fs.FS
	texts []*file
	sound bool
}

func (m *module) parse(dir Dir, from diag.Pos) *directory {
	place := dir.place(m.workingDir)
	if known := m.parsed[place]; known != nil {
		return known
	}
	d := &directory{}
	var names []string
	var err error
	if d.files, err = dir.files(m.workingDir); err == nil {
		names, err = listFiles(d.files)
	}
	const whereFrom = "The source of a module block starts in its file's directory, and other paths in the working directory."
	if err != nil {
		m.errorf(from, whereFrom, "cannot read the directory %s: %v", dir.spelled(), cause(err))
		return d
	}
	// Taking the wrong directory for an empty configuration would plan to delete everything.
	if len(names) == 0 {
		m.errorf(from, whereFrom, "the directory %s has no .tf or .tofu files", dir.spelled())
		return d
	}
	var parsing errgroup.Group
	parsing.SetLimit(runtime.GOMAXPROCS(0))
	d.texts = make([]*file, len(names))
	for i, name := range names {
		parsing.Go(func() error {
			d.texts[i] = parseFile(d.files, name, place)
			return nil
		})
	}
	_ = parsing.Wait() // Each file keeps its own problems.
	d.texts = slices.DeleteFunc(d.texts, func(f *file) bool {
		return (m.included || f.name == program.PinsFile) && bytes.HasSuffix(bytes.TrimSpace(f.text), []byte(program.NotIncluded))
	})
	merged := merge(d.texts)
	m.report(merged.problems...)
	if d.sound = merged.problems == nil; d.sound {
		d.content = merged.content
	}
	m.parsed[place] = d
	return d
}

func merge(files []*file) (m merger) {
	var overrides []*block
	for _, f := range files {
		if m.problems = append(m.problems, f.problems...); isOverride(f.name) {
			overrides = append(overrides, f.blocks...)
		} else {
			m.blocks = append(m.blocks, f.blocks...)
		}
	}
	if m.problems == nil {
		for _, b := range overrides {
			m.override(b)
		}
	}
	return m
}

// module is one directory, as it is loaded into one module of the program.
type module struct {
	*loader
	*program.Module
	*directory
	// parent is nil for the directory that Go names.
	parent *module
	dir    Dir
	source *program.Source
	// included tells that Go declares things in the same module.
	included bool
	// given and passed hold the arguments and the providers of the call.
	given  map[string]argument
	passed []passing
	// providers holds the configurations that the module declares or is passed.
	providers map[providerKey]choice
	// statics holds the variables and locals that have been worked out before the plan.
	statics map[string]cty.Value
	// takesSecrets lets those be sensitive.
	takesSecrets bool
}

func (l *loader) open(into *program.Module, parent *module, dir Dir, from diag.Pos, included bool) *module {
	m := &module{loader: l, Module: into, parent: parent, dir: dir, included: included}
	m.providers, m.statics = map[providerKey]choice{}, map[string]cty.Value{}
	m.source = &program.Source{
		Address: dir.Source, Version: dir.Version, Dir: dir.spelled(), Fetched: dir.Root != "",
		Place: dir.place(l.workingDir), Pos: from, Names: map[string]*program.Requirement{},
	}
	if included {
		m.Included = append(m.Included, m.source)
	} else {
		m.Source = m.source
	}
	m.directory = m.parse(dir, from)
	for _, f := range m.texts {
		m.source.Texts = append(m.source.Texts, &program.Text{Name: f.name, Content: f.text, Required: f.required})
	}
	l.broken[into.Addr] = !m.sound
	return m
}

// isRoot reports whether the directory's variables, outputs and providers are the program's own.
func (m *module) isRoot() bool { return m.Parent == nil }

// declare is the first pass. Providers come first, since all else names them.
func (m *module) declare() {
	if !m.sound {
		return
	}
	m.settings()
	m.declareProviders()
	declarers := map[string]func(*block){
		"variable": m.variable, "locals": m.locals, "output": m.output, "module": m.call, "check": m.check,
		"resource": func(b *block) { m.resource(b) }, "data": func(b *block) { m.resource(b) },
		"moved": m.moved, "import": m.imported, "removed": m.removed, "ephemeral": func(b *block) { m.resource(b) },
	}
	for _, b := range m.blocks {
		if declare := declarers[b.kind]; declare != nil && m.wellNamed(b) {
			declare(b)
		}
	}
	m.checkArguments()
}

func (m *module) wellNamed(b *block) bool {
	for _, label := range b.labels {
		if !hclsyntax.ValidIdentifier(label) {
			m.errorf(b.pos, "Start with a letter or an underscore, and go on with letters, digits, underscores and hyphens.",
				"%q is not a valid name in a %s block", label, b.kind)
			return false
		}
	}
	return true
}

// later is for the second pass.
func (m *module) later(translate func(scope)) {
	m.host.Later(func() { translate(scope{module: m}) })
}

// refuse reports the blocks of some kinds.
func (m *module) refuse(in content, mend string, kinds ...string) {
	for _, kind := range kinds {
		for _, b := range in.all(kind) {
			m.errorf(b.pos, mend, "a %s block is not supported here", kind)
		}
	}
}
