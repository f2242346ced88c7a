// Package hcl translates Terraform's language, as OpenTofu 1.11 reads it, into the program's
// declarations. It needs no provider. What it cannot translate, it refuses by name and line.
//
// Loading has two passes. The first declares every name at once, so that Go sees them. The second
// runs when the program has returned, and translates the expressions, which may refer to Go's declarations.
package hcl

import (
	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/corbel-iac/corbel/internal/addrs"
	"github.com/corbel-iac/corbel/internal/diag"
	"github.com/corbel-iac/corbel/internal/program"
	"github.com/corbel-iac/corbel/internal/program/expr"
)

// Host is the scope of a running program that HCL is loaded into.
type Host interface {
	Config() *program.Config
	Module() *program.Module
	// Pos is the line of the program that loads.
	Pos() diag.Pos
	Report(diag.Diagnostic)
	// Later runs work once the program has made all of its declarations.
	Later(work func())
	Workspace() string
	// Given is the value that the run has for a root variable, or else cty.NilVal.
	Given(*program.Variable) (cty.Value, diag.List)

	// Require returns the program's one requirement of a provider, and adds constraints to it.
	Require(addrs.Source, ...program.Constraint) *program.Requirement
	// Configuration returns a configuration of the root module, which may not be declared yet.
	Configuration(r *program.Requirement, alias string) *program.Provider
	// Inherited returns the configuration that the scope's resources use unless they name one.
	Inherited(*program.Requirement) *program.Provider
	// AddVariable and AddOutput declare those of the root module, and report a name that is taken.
	AddVariable(*program.Variable)
	AddOutput(*program.Output)
	HasVariable(name string) bool
}

// Request asks for a module whose source is not a local path.
type Request struct {
	// Key is the names of the calls that lead to the module from the root, joined by dots.
	Key             string
	Source, Version string
	Pos             diag.Pos
}

// Resolver finds a module that has been fetched. With a nil Resolver, only local modules load.
type Resolver func(Request) (Dir, error)

// Include adds the blocks of a directory to the host's module.
func Include(host Host, dir Dir, resolve Resolver) {
	l := newLoader(host, resolve)
	if host.Module().Parent == nil {
		l.root = dir.spelled()
	}
	l.open(host.Module(), nil, dir, host.Pos(), true).declare()
}

// Call is a module block that Go has written.
type Call struct {
	Dir     Dir
	Resolve Resolver
	// Arguments are evaluated in the parent of the module.
	Arguments []expr.Argument
	// Providers is by the name that the module has for each, such as "aws.peer". Those of Using need no entry.
	Providers map[string]*program.Provider
	// Unbound lets required inputs and aliased providers be absent, for those who only read the tree.
	Unbound bool
}

// Into makes the host's module, which must be new, the one that the call names.
func (c Call) Into(host Host) {
	l := newLoader(host, c.Resolve)
	l.unbound = c.Unbound
	m := l.open(host.Module(), nil, c.Dir, host.Pos(), false)
	m.source.Passed = c.Providers
	for name, provider := range c.Providers {
		m.passed = append(m.passed, passing{name, choice{Provider: provider}, m.Pos})
	}
	m.given = map[string]argument{}
	for _, given := range c.Arguments {
		m.given[given.Name] = argument{pos: m.Pos, value: given.Value}
	}
	m.declare()
}

// Reference translates a reference that Go makes to a name of the host's module, which may be declared later.
func Reference(host Host, reference string) expr.Expr {
	s := scope{module: &module{loader: newLoader(host, nil), Module: host.Module()}, from: host.Pos()}
	steps, problems := hclsyntax.ParseTraversalAbs([]byte(reference), "", hcl.InitialPos)
	if root := nameAt(steps, 0); problems.HasErrors() || root == "path" || root == "terraform" || root == "tofu" {
		return s.fail(s.from, "", "%q is not a reference such as local.tags, module.vpc.vpc_id or aws_subnet.private[0].id", reference)
	}
	host.Later(func() { s.traverse(s.head(steps)) })
	early := s
	early.trusting = true
	return early.traverse(early.head(steps))
}
