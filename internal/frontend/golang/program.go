// Package golang is the machinery behind package infra: it collects the declarations of a Go program.
package golang

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"runtime"
	"strings"
	"unsafe"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/corbel-iac/corbel/internal/addrs"
	"github.com/corbel-iac/corbel/internal/diag"
	"github.com/corbel-iac/corbel/internal/frontend/golang/govalue"
	"github.com/corbel-iac/corbel/internal/program"
	"github.com/corbel-iac/corbel/internal/program/expr"
)

// Program collects what a user's function declares.
type Program struct {
	config   *program.Config
	problems diag.List
	inputs   Inputs
	// unsettled holds what is wrong with the settings.
	unsettled diag.List
	written   map[addrs.Declaration]any
	shapes    map[addrs.Declaration]*govalue.Shape

	variables    map[string]*program.Variable
	secrets      map[string]expr.Expr
	inputNames   map[string]diag.Pos
	outputs      map[string]*program.Output
	providers    map[providerKey]*program.Provider
	requirements map[string]*requirement
	bindings     map[*govalue.Shape]*requirement
	// public holds the outputs that their struct does not call sensitive.
	public     []*program.Output
	backendPos diag.Pos

	locals map[addrs.Value]diag.Pos
	// returned holds the repeated modules whose functions have run.
	returned map[*program.Module]bool
	sizes    expr.Memo[expr.Expr, int]
	unbound  expr.Unbound

	handles   []handle
	printings govalue.Printings
	// later holds the checks that need the whole program.
	later []func()
	// callback is where the ForEach or Count that is running was called.
	callback diag.Pos
}

// Scope is a module of a program.
type Scope struct {
	program *Program
	module  *program.Module
}

// handle is a struct that a user was given, and must not change.
type handle struct {
	shape   *govalue.Shape
	at      unsafe.Pointer
	origin  *govalue.Origin
	pos     diag.Pos
	address fmt.Stringer
}

// Result is a program's declarations, which have no nodes yet.
type Result struct {
	Config *program.Config
	// Written holds the struct that each resource was written as.
	Written  map[addrs.Declaration]any
	Problems diag.List
	// Whole is false if the program stopped halfway.
	Whole bool
}

// Run calls a program's function with the root scope.
func Run(function func(*Scope), inputs Inputs) Result {
	root := &program.Module{}
	p := &Program{
		config:       &program.Config{Modules: []*program.Module{root}, ByAddr: map[addrs.Declaration]*program.Resource{}, ByCall: map[addrs.Call]*program.Module{addrs.Root: root}},
		written:      map[addrs.Declaration]any{},
		shapes:       map[addrs.Declaration]*govalue.Shape{},
		variables:    map[string]*program.Variable{},
		secrets:      map[string]expr.Expr{},
		inputs:       inputs,
		inputNames:   map[string]diag.Pos{},
		outputs:      map[string]*program.Output{},
		providers:    map[providerKey]*program.Provider{},
		requirements: map[string]*requirement{},
		bindings:     map[*govalue.Shape]*requirement{},
		locals:       map[addrs.Value]diag.Pos{},
		returned:     map[*program.Module]bool{},
	}
	p.config.Environment = program.Environment{Workspace: cmp.Or(inputs.Workspace, program.DefaultWorkspace), Dir: inputs.Dir}
	whole := p.call(function, &Scope{p, root})
	if p.unsettled != nil {
		// The program went on with zero values, so its other mistakes may be none.
		return Result{Config: p.config, Problems: p.unsettled}
	}
	p.checkHandles()
	if whole {
		for _, check := range p.later {
			check()
		}
		p.checkGivenNames()
		p.finishProviders()
		p.checkDependsOn()
		p.finishLocals()
		p.checkSecrets()
		p.checkEphemerals()
	}
	return Result{p.config, p.written, append(p.problems, p.printings.Problems(p.problems)...), whole}
}

func (p *Program) call(function func(*Scope), root *Scope) (returned bool) {
	defer func() {
		cause := recover()
		if cause == nil {
			return
		}
		problem := diag.Errorf(govalue.Caller(), "the program panicked: %v", cause).Mend("Mend the Go code on this line, or what calls it.")
		err, _ := cause.(error)
		if own, ok := errors.AsType[diag.Diagnostic](err); ok {
			problem = own
		}
		if fault, ok := errors.AsType[runtime.Error](err); ok && strings.Contains(fault.Error(), "nil pointer dereference") {
			problem = diag.Errorf(problem.Pos, "a nil handle, scope or other pointer is used").
				Mend("Declare the resource on every path that leads here, or check for nil first. For one that is declared later, use infra.Forward.")
		}
		p.report(problem)
	}()
	p.printings.Watch(func() { function(root) })
	return true
}

func (p *Program) report(problem diag.Diagnostic) { p.problems = append(p.problems, problem) }

func (p *Program) checkHandles() {
	for _, h := range p.handles {
		name := "the whole struct"
		if *h.shape.OriginAt(h.at) == h.origin {
			name = h.shape.AnyAssigned(h.at, h.origin)
		}
		if name != "" {
			p.report(diag.Errorf(h.pos, "%s is assigned after the declaration, where it has no effect", name).
				On(h.address.String(), "").Mend("Set it in the struct that is passed in. The struct that comes back is for reading."))
		}
	}
}

var plainName = regexp.MustCompile(`^[A-Za-z_][A-Za-z0-9_-]*$`)

// declare checks what holds for every declaration, and returns its position.
func (s *Scope) declare(what string) diag.Pos {
	pos := govalue.Caller()
	s.checkOpen(what, pos)
	if s.program.callback.Line != 0 {
		s.program.report(diag.Errorf(pos, "%s is declared inside the callback at %s", what, s.program.callback).
			Mend("The callback runs once, for all instances. Declare this outside it, with a ForEach of its own if need be."))
	}
	return pos
}

// declareAtRoot is declare for what modules cannot have.
func (s *Scope) declareAtRoot(what, mend string) diag.Pos {
	pos := s.declare(what)
	if s.module.Parent != nil {
		s.program.report(diag.Errorf(pos, "%s is declared in %s, but belongs in the root scope", what, s.module.Addr).Mend("%s", mend))
	}
	return pos
}

func (p *Program) checkName(pos diag.Pos, what, name string) {
	if invalid, ok := govalue.CheckText(name).(*expr.Invalid); ok {
		p.report(invalid.Problem.Mend("Names must be known while the program runs. For instances named by an Output, use infra.ForEach."))
	} else if !plainName.MatchString(name) && (!hclsyntax.ValidIdentifier(name) || strings.HasPrefix(name, "\ufeff")) {
		p.report(diag.Errorf(pos, "%q is not a valid name for %s", name, what).
			Mend("Start with a letter or an underscore, and go on with letters, digits, underscores and hyphens."))
	}
}

func (p *Program) duplicate(pos diag.Pos, subject string, first diag.Pos) {
	problem := diag.Errorf(pos, "%s is already declared at %s", subject, first).Mend("Give one of them another name.")
	if pos == first {
		problem = problem.Mend("This line runs more than once. Put something that differs in the name, or give each call a module of its own.")
	}
	p.report(problem)
}

// StoreState sets where the state is kept.
func (s *Scope) StoreState(backend program.Backend) {
	p := s.program
	pos := s.declareAtRoot("the backend", "A program has one state. Call StoreState with the root scope.")
	if p.config.Backend != nil {
		p.report(diag.Errorf(pos, "the backend is already set at %s", p.backendPos).Mend("A program has one state. Remove one of the calls."))
	}
	p.checkBackend(pos, backend)
	p.config.Backend, p.backendPos = backend, pos
}

func (p *Program) checkBackend(pos diag.Pos, backend program.Backend) {
	if backend == nil {
		p.report(diag.Errorf(pos, "the backend is nil").Mend("Make one with a package below runtime/backend."))
	} else if checker, ok := backend.(interface{ Check() error }); ok {
		p.problems = append(p.problems, diag.FromError(checker.Check()).At(pos, "")...)
	}
}
