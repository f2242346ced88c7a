// Package export writes a checked graph as Terraform configuration.
package export

import (
	"errors"
	"path"

	"github.com/zclconf/go-cty/cty"

	"github.com/corbel-iac/corbel/internal/addrs"
	"github.com/corbel-iac/corbel/internal/diag"
	"github.com/corbel-iac/corbel/internal/export/syntax"
	"github.com/corbel-iac/corbel/internal/program"
	"github.com/corbel-iac/corbel/internal/program/expr"
)

// Resolved is the full source and the version that a requirement came to.
type Resolved struct{ Source, Version string }

// Result is a rendered configuration.
type Result struct {
	// Files holds each file's text by its slash-separated path.
	Files map[string]string
	// Origins is by the Files that are copies of loaded HCL, and holds their absolute paths.
	Origins map[string]string
	// Secrets holds the value of each variable that the secrets file sets.
	Secrets map[string]cty.Value
	// Notes tell where OpenTofu behaves differently.
	Notes diag.List

	archives []program.Archive
	// reads holds the absolute paths of the files and directories that loaded HCL reads, by their places in the export.
	reads map[string]string
}

// writer holds what one export has found so far.
type writer struct {
	config  *program.Config
	result  *Result
	checks  map[*program.Module][]*program.Check
	root    *module
	modules map[addrs.Call]*module
	// pins holds the source and version to write for each requirement.
	pins map[*program.Requirement]Resolved
	// resourceTypes are the names that a loop variable would hide.
	resourceTypes map[string]bool
	secrets       map[*expr.Secret]string
	variables     map[string]*rootVariable
	noted         map[*program.Resource]bool
	localNames    map[addrs.Value]string
	guarded       map[crossing]*syntax.Expr
	measure       measure
	hoisted       map[expr.Expr]*hoisted
	// includesGuard tells that included HCL has the workspace guard of an earlier export.
	includesGuard bool
	// secretVariables declares the secrets, in the order that they were met.
	secretVariables syntax.Page
	problems        diag.List
	// exposed holds the reasons why OpenTofu must not run the result.
	exposed diag.List
}

// Render writes c as HCL, unless OpenTofu might show a secret in running it.
func Render(c *program.Config, resolved []Resolved) (*Result, error) {
	w, err := render(c, resolved)
	if err == nil {
		err = w.exposed.Err()
	}
	if err != nil {
		return nil, err
	}
	return w.result, nil
}

// Describe is Render for HCL that is only read.
func Describe(c *program.Config) (*Result, error) {
	w, err := render(c, nil)
	if err != nil {
		return nil, err
	}
	return w.result, nil
}

func render(c *program.Config, resolved []Resolved) (*writer, error) {
	if len(c.Cycles) > 0 {
		return nil, errors.New("a graph with a cycle cannot be exported: mend what synth reported")
	}
	pins, err := pin(c.Requirements, resolved)
	if err != nil {
		return nil, err
	}
	unpinHosts(c, pins)
	whole, c := c, declaredInGo(c)
	w := &writer{
		config: c, pins: pins, checks: checksByModule(c),
		result: &Result{Files: map[string]string{}, Secrets: map[string]cty.Value{}, Notes: notes(c), archives: c.Archives,
			Origins: map[string]string{}, reads: map[string]string{}},
		modules:       make(map[addrs.Call]*module, len(c.Modules)),
		resourceTypes: map[string]bool{},
		secrets:       map[*expr.Secret]string{},
		variables:     map[string]*rootVariable{},
		noted:         map[*program.Resource]bool{},
		localNames:    map[addrs.Value]string{},
		guarded:       map[crossing]*syntax.Expr{},
		hoisted:       map[expr.Expr]*hoisted{},
	}
	for _, r := range whole.Resources {
		w.resourceTypes[r.Addr.Type] = true
	}
	w.layOutModules(keepDirectories(whole))
	w.adoptLoadedNames(whole)
	w.copyLoaded()
	w.hoist()
	w.writeAll()
	return w, w.problems.Err()
}

// writeAll writes every expression before any module's boundary, which they determine.
func (w *writer) writeAll() {
	variables := w.rootVariables()
	w.writeValues()
	w.noteEphemerals()
	w.addFile(w.root, providersFile, w.providerBlocks())
	w.writeResources(w.root)
	w.writeMoves()
	w.addFile(w.root, migrationsFile, w.root.moves.String(), w.migrations())
	w.addFile(w.root, outputsFile, w.rootOutputs())
	w.addFile(w.root, variablesFile, variables, w.secretVariables.String())
	for _, c := range w.config.Modules {
		m := w.modules[c.Addr]
		if m.Source != nil {
			continue
		}
		w.addFile(m, versionsFile, w.settings(m), w.redirections(m))
		w.addFile(m, mainFile, m.mainSections()...)
		if m != w.root {
			w.addFile(m, variablesFile, m.inputs.String(), m.variableBlocks())
			w.addFile(m, outputsFile, m.results.String(), m.outputBlocks())
			w.addFile(m, migrationsFile, m.moves.String())
		}
	}
	w.addFile(w.root, environmentFile, w.environmentNote(), w.workspaceGuard())
}

// addFile adds a file unless it would be empty. A module always has its main file.
func (w *writer) addFile(m *module, name string, sections ...string) {
	if m.Included != nil {
		name = besideIncluded(name)
	}
	file := path.Join(m.dir, name)
	if origin := w.result.Origins[file]; origin != "" {
		w.problems = append(w.problems, diag.Errorf(diag.Pos{File: origin}, "the export needs this file's name for one of its own").
			Mend("Rename the file. If an earlier export wrote it, delete it."))
	}
	if text := assemble(header(file), sections); name == mainFile || text != assemble(header(file), nil) {
		w.result.Files[file] = text
	}
}
