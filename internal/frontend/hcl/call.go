package hcl

import (
	"errors"
	"os"
	"strings"

	"github.com/hashicorp/go-version"

	"github.com/corbel-iac/corbel/internal/diag"
	"github.com/corbel-iac/corbel/internal/program"
)

// The limits on module calls. A few small files can call each other an exponential number of times.
const (
	maxModules = 20_000
	maxDepth   = 64
)

// call loads the module that a module block names.
func (m *module) call(b *block) {
	name := b.labels[0]
	into := &program.Module{Addr: m.Addr.Child(name), Name: name, Pos: b.pos, Parent: m.Module, Position: len(m.Resources)}
	if first := m.config.ByCall[into.Addr]; first != nil {
		m.duplicate(b.pos, "module."+name, first.Pos)
		return
	}
	m.config.ByCall[into.Addr], m.config.Modules, m.Children = into, append(m.config.Modules, into), append(m.Children, into)
	m.repetition(b, &into.Repetition)
	m.later(func(s scope) { into.DependsOn = s.dependencies(b) })
	m.broken[into.Addr] = true
	dir, request, ok := m.locate(b, into)
	if !ok {
		return
	}
	child := m.open(into, m, dir, request.Pos, false)
	child.source.Written, child.source.Constraint = request.Source, request.Version
	child.passed, child.given = m.passings(b, into), map[string]argument{}
	for _, given := range b.rest.arguments {
		child.given[given.Name] = argument{pos: posOf(given.Range), syntax: given.Expr}
	}
	child.declare()
}

func (m *module) locate(b *block, into *program.Module) (dir Dir, request Request, ok bool) {
	if b.argument("source") == nil {
		m.errorf(b.pos, "", "the module %q has no source", into.Name)
		return dir, request, false
	}
	request = Request{Key: strings.ReplaceAll(string(into.Addr), ".module.", ".")[len("module."):], Pos: posOf(b.argument("source").Range())}
	if request.Source, ok = m.staticText(b.argument("source")); !ok {
		return dir, request, false
	}
	if request.Version, ok = m.staticText(b.argument("version")); !ok {
		return dir, request, false
	}
	dir, err := m.find(request)
	if err == nil {
		err = m.checkNesting(dir)
	}
	m.report(diag.FromError(err).At(request.Pos, "")...)
	return dir, request, err == nil
}

func (m *module) find(r Request) (Dir, error) {
	if _, err := version.NewConstraint(r.Version); r.Version != "" && err != nil {
		return Dir{}, diag.Errorf(r.Pos, `%q is not a version constraint such as "~> 1.2"`, r.Version)
	}
	switch {
	case r.Source == "":
		return Dir{}, errors.New("the source is empty")
	case isLocal(r.Source) && r.Version != "":
		return Dir{}, diag.Errorf(r.Pos, "a module at a local path has no version").Mend("Remove the argument version.")
	case isLocal(r.Source):
		return m.dir.local(r.Source)
	case m.resolve == nil:
		return Dir{}, diag.Errorf(r.Pos, "the module %q has not been fetched", r.Source).Mend(`A local path starts with "./" or "../".`)
	default:
		return m.resolve(r)
	}
}

// checkNesting refuses a module that calls itself, and too many calls.
func (m *module) checkNesting(dir Dir) error {
	var chain []string
	for caller := m; caller != nil; caller = caller.parent {
		chain = append(chain, caller.dir.spelled())
		if m.same(caller.dir, dir) {
			return diag.Errorf(diag.Pos{}, "the module in %s calls itself", caller.dir.spelled()).
				Mend("This call is in %s.", strings.Join(chain, ", which is called from "))
		}
	}
	switch {
	case len(chain) >= maxDepth:
		return diag.Errorf(diag.Pos{}, "modules are nested more than %d deep", maxDepth)
	case len(m.config.Modules) > maxModules:
		return diag.Errorf(diag.Pos{}, "there are more than %d module calls", maxModules).Mend("Repeat modules with for_each, or split the stack.")
	default:
		return nil
	}
}

func (l *loader) same(a, b Dir) bool {
	if a.FS != nil || b.FS != nil || a.Source != "" && a.Source == b.Source {
		return a.spelled() == b.spelled() || a.Source != "" && a.Source == b.Source && a.Version == b.Version
	}
	first, errA := os.Stat(a.place(l.workingDir))
	second, errB := os.Stat(b.place(l.workingDir))
	return errA == nil && errB == nil && os.SameFile(first, second)
}
