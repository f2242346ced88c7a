package convert

import (
	"fmt"
	"go/scanner"
	"go/token"
	"path/filepath"
	"slices"
	"strings"

	"github.com/corbel-iac/corbel/cmd/corbel/internal/infer"
	"github.com/corbel-iac/corbel/internal/diag"
	"github.com/corbel-iac/corbel/internal/program/expr"
)

// dirConstant is what a module's package calls its path.module.
const dirConstant = "dir"

// reserved holds the names that the printer gives to its own things.
func reserved() names {
	taken := names{}
	for _, name := range []string{"s", "in", "m", "main", "init", "defaults", "validate", "outputs", "module", "stack", dirConstant, "New", "Stack", "Inputs", "Outputs"} {
		taken[name] = true
	}
	return taken
}

// printer writes one directory as Go. If it learns on the way that a unit needs another form, it
// sets changed, and what it has written is of no use.
type printer struct {
	*draft
	*directory
	types *infer.Types

	taken          names
	variables      map[*unit]string
	handles        map[*unit]code
	structs        []ownStruct
	structBySource map[string]*goType
	naturals       map[expr.Expr]*goType
	printed        map[*comment]bool
	met            map[*objectKey]bool

	// defaults spells those of the inputs.
	defaults string

	// unit is the one at hand, forEach its for_each, and subject what its structs are named after.
	unit    *unit
	forEach expr.Expr
	subject string
	// before, which may be empty, is a statement that it needs first.
	before string
	// symbols holds the parameters in scope, and guarded the element of each block that depends on a condition.
	symbols map[any]code
	guarded map[*expr.Symbol]expr.Expr
	// probing is set while an expression is written only for its type.
	probing bool
}

func (d *draft) printer(dir *directory) *printer {
	p := &printer{
		draft: d, directory: dir, types: infer.New(d.original.Config, dir.Module, d.providerSchemas),
		taken: reserved(), variables: map[*unit]string{}, handles: map[*unit]code{}, structBySource: map[string]*goType{},
		naturals: map[expr.Expr]*goType{}, printed: map[*comment]bool{}, met: map[*objectKey]bool{},
		symbols: map[any]code{}, guarded: map[*expr.Symbol]expr.Expr{},
	}
	for name := range d.imports {
		p.taken[name] = name != dir.name
	}
	// Those that people have named freely choose first.
	for _, kinds := range [][]string{{"local", "variable"}, {"module", "resource", "data", "ephemeral", "provider"}} {
		for _, u := range dir.units {
			if slices.Contains(kinds, u.kind) && u.kept == "" && (u.kind != "variable" || dir.isRoot()) {
				p.variables[u] = p.taken.claim(u.wishes()...)
			}
		}
	}
	return p
}

// fileAt returns nil for a place in another directory.
func (p *printer) fileAt(pos diag.Pos) *sourceFile {
	return find(p.files, func(f *sourceFile) bool { return f.name == filepath.Base(pos.File) })
}

func (p *printer) note(pos diag.Pos, format string, args ...any) {
	if note := (Note{pos, fmt.Sprintf(format, args...)}); !slices.Contains(p.notes, note) {
		p.notes = append(p.notes, note)
	}
}

// eachIdentifier visits those of some Go that follow no dot and are no keys, and says whether a dot follows.
func eachIdentifier(source string, visit func(name string, offset int, selects bool)) {
	var s scanner.Scanner
	file := token.NewFileSet().AddFile("", -1, len(source))
	s.Init(file, []byte(source), nil, 0)
	for previous := token.ILLEGAL; previous != token.EOF; {
		pos, current, name := s.Scan()
		if current == token.IDENT && previous != token.PERIOD {
			end := file.Offset(pos) + len(name)
			if isKey := strings.HasPrefix(source[end:], ": "); !isKey {
				visit(name, file.Offset(pos), strings.HasPrefix(source[end:], "."))
			}
		}
		previous = current
	}
}

func identifiers(source string) map[string]bool {
	found := map[string]bool{}
	eachIdentifier(source, func(name string, _ int, _ bool) { found[name] = true })
	return found
}
