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
	"slices"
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

// Given is what the sources hold, before it is known what the program declares. Each source is read once.
type Given struct {
	given map[string]given
	// unchecked holds the names that must turn out to be declared.
	unchecked   []assignment
	problems    diag.List
	inArguments bool
	// included lists the further directories, and asked holds the names whose values have been used.
	included []string
	asked    map[string]bool
}

// Read reads the sources. Their problems come with each value that is asked for.
func Read(sources Sources) *Given {
	l := &Given{given: map[string]given{}, asked: map[string]bool{}}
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
	return l
}

// given is a value from a file, or else text that is parsed only if nothing overrides it.
type given struct {
	value cty.Value
	text  *string
	// origin names the source of text.
	origin       string
	fromArgument bool
}

func (l *Given) environment(environ []string) {
	for _, entry := range environ {
		key, text, _ := strings.Cut(entry, "=")
		if name, ok := strings.CutPrefix(key, environmentPrefix); ok {
			l.given[name] = given{text: &text, origin: key}
		}
	}
}

func (l *Given) automaticFiles(dir string) {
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

func (l *Given) assignment(argument string) {
	name, text, found := strings.Cut(argument, "=")
	switch {
	case !found || !hclsyntax.ValidIdentifier(name):
		l.problems = append(l.problems, diag.Errorf(diag.Pos{}, "a --var is not of the form NAME=VALUE").
			Mend("Write it without spaces around the equals sign, as in --var region=eu-central-1."))
	default:
		l.given[name] = given{text: &text, origin: "--var", fromArgument: true}
		l.unchecked = append(l.unchecked, assignment{name: name})
	}
}

func (l *Given) file(path string) {
	text, err := readText(path)
	if err != nil {
		l.problems = append(l.problems, diag.FromError(err)...)
		return
	}
	assignments, problems := parseFile(path, text)
	l.problems = append(l.problems, problems...)
	for _, a := range assignments {
		l.given[a.name] = given{value: a.value, fromArgument: l.inArguments}
	}
	if !hasSecretsNotice(text) {
		l.unchecked = append(l.unchecked, assignments...)
	}
}

// Value returns the strongest value given for one input, which is cty.NilVal if there is none.
func (l *Given) Value(input *program.Variable) (Value, diag.List) {
	if l.problems.HasErrors() {
		return Value{}, l.problems.Only(diag.Error)
	}
	if l.asked != nil {
		l.asked[input.Name], l.asked[input.DefaultFrom] = true, true
	}
	return l.parsed(input)
}

func (l *Given) parsed(input *program.Variable) (_ Value, problems diag.List) {
	g := l.given[input.Name]
	if g.text != nil {
		g.value, problems = parseText(input, *g.text, g.origin)
	}
	if absent := g.value.Type() == cty.NilType || input.NotNull && g.value.IsNull(); absent && problems == nil && input.DefaultFrom != "" {
		fallback := *input
		fallback.Name, fallback.DefaultFrom = input.DefaultFrom, ""
		return l.parsed(&fallback)
	}
	return Value{g.value, g.fromArgument}, problems
}

// Resolve returns the strongest value given for each declared input, and reports the other names. An input
// that was given none is left out: defaults, conversion and validation are the evaluator's.
func (l *Given) Resolve(declared []*program.Variable) (map[string]Value, diag.List) {
	values := make(map[string]Value, len(declared))
	problems := slices.Concat(l.problems, l.undeclared(declared))
	for _, input := range declared {
		value, more := l.parsed(input)
		if problems = append(problems, more...); value.Value.Type() != cty.NilType {
			values[input.Name] = value
		}
	}
	return values, problems
}

// Values keeps only the values.
func Values(loaded map[string]Value) map[string]cty.Value {
	values := make(map[string]cty.Value, len(loaded))
	for name, v := range loaded {
		values[name] = v.Value
	}
	return values
}
