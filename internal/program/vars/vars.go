// Package vars gathers the values of input variables from the environment,
// from files and from arguments, with Terraform's precedence.
//
// No diagnostic of this package quotes a value, since any of them may be a secret.
package vars

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/corbel-iac/corbel/internal/diag"
	"github.com/corbel-iac/corbel/internal/program"
)

const environmentPrefix = "TF_VAR_"

// Sources lists where values come from, from the weakest to the strongest.
type Sources struct {
	// Environ holds KEY=VALUE entries, as os.Environ gives them. Only TF_VAR_ ones count.
	Environ []string
	// Dir is searched for terraform.tfvars and *.auto.tfvars, each also with
	// .json appended. It is the base of relative file names. Empty is the current directory.
	Dir string
	// Arguments are in the order given. A later one wins.
	Arguments []Argument
}

// Argument is one --var or --var-file. File is empty for a --var.
type Argument struct {
	// Assignment is NAME=VALUE.
	Assignment string
	File       string
}

// Value is what was given for a variable, not yet converted to its type nor marked.
type Value struct {
	Value cty.Value
	// FromArgument tells a value of --var or --var-file from one that was found without asking.
	FromArgument bool
}

// Load returns the strongest value given for each declared variable. A variable
// that was given none is left out: defaults, conversion and validation are the evaluator's.
func Load(declared []*program.Variable, sources Sources) (map[string]Value, diag.List) {
	l := loader{declared: make(map[string]*program.Variable, len(declared)), given: map[string]given{}}
	for _, variable := range declared {
		l.declared[variable.Name] = variable
	}
	l.environment(sources.Environ)
	l.automaticFiles(sources.Dir)
	l.inArguments = true
	for _, argument := range sources.Arguments {
		switch {
		case argument.File == "":
			l.assignment(argument.Assignment)
		case filepath.IsAbs(argument.File):
			l.file(argument.File)
		default:
			l.file(filepath.Join(sources.Dir, argument.File))
		}
	}
	return l.resolve(declared), l.problems
}

// given is a value from a file, or else text that is parsed only if nothing overrides it.
type given struct {
	value cty.Value
	text  *string
	// origin names the source of text.
	origin       string
	fromArgument bool
}

type loader struct {
	declared    map[string]*program.Variable
	given       map[string]given
	problems    diag.List
	inArguments bool
}

func (l *loader) environment(environ []string) {
	for _, entry := range environ {
		key, text, _ := strings.Cut(entry, "=")
		if name, ok := strings.CutPrefix(key, environmentPrefix); ok {
			l.given[name] = given{text: &text, origin: key}
		}
	}
}

func (l *loader) automaticFiles(dir string) {
	entries, err := os.ReadDir(filepath.Clean(dir))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		l.problems = append(l.problems, diag.Errorf(diag.Pos{}, "cannot look for variable files: %v", err))
	}
	var first, rest []string
	for _, entry := range entries {
		switch name := strings.TrimSuffix(entry.Name(), ".json"); {
		case name == "terraform.tfvars":
			first = append(first, entry.Name())
		case strings.HasSuffix(name, ".auto.tfvars"):
			rest = append(rest, entry.Name())
		}
	}
	for _, name := range append(first, rest...) {
		l.file(filepath.Join(dir, name))
	}
}

func (l *loader) assignment(assignment string) {
	name, text, found := strings.Cut(assignment, "=")
	switch {
	case !found || !hclsyntax.ValidIdentifier(name):
		l.problems = append(l.problems, diag.Errorf(diag.Pos{}, "a --var is not of the form NAME=VALUE").
			Mend("Write it without spaces around the equals sign, as in --var region=eu-central-1."))
	case l.declared[name] == nil:
		l.problems = append(l.problems, diag.Errorf(diag.Pos{}, "--var sets %q, which the program does not declare", name).
			Mend("%s", l.suggestion(name)))
	default:
		l.given[name] = given{text: &text, origin: "--var", fromArgument: true}
	}
}

func (l *loader) file(path string) {
	text, err := readText(path)
	if err != nil {
		l.problems = append(l.problems, diag.FromError(err)...)
		return
	}
	assignments, problems := parseFile(path, text)
	l.problems = append(l.problems, problems...)
	for _, a := range assignments {
		switch {
		case l.declared[a.name] != nil:
			l.given[a.name] = given{value: a.value, fromArgument: l.inArguments}
		case !hasSecretsNotice(text):
			l.problems = append(l.problems, diag.Warnf(a.pos, "the program declares no variable %q, so this value is not used", a.name).
				Mend("%s", l.suggestion(a.name)))
		}
	}
}

func (l *loader) resolve(declared []*program.Variable) map[string]Value {
	values := make(map[string]Value, len(declared))
	for _, variable := range declared {
		g, ok := l.given[variable.Name]
		if !ok {
			continue
		}
		if g.text != nil {
			var problems diag.List
			if g.value, problems = parseText(variable, *g.text, g.origin); problems != nil {
				l.problems = append(l.problems, problems...)
				continue
			}
		}
		values[variable.Name] = Value{g.value, g.fromArgument}
	}
	return values
}

// Values keeps only the values.
func Values(loaded map[string]Value) map[string]cty.Value {
	values := make(map[string]cty.Value, len(loaded))
	for name, v := range loaded {
		values[name] = v.Value
	}
	return values
}
