package convert

import (
	"fmt"
	"go/format"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

// holdsFile reports whether an absolute path is in the directory.
func (p *printer) holdsFile(file string) bool {
	return filepath.Dir(file) == filepath.Join(p.Origin.Source, p.source().Dir)
}

// finish declares the structs that are used, and writes the files.
func (a *assembly) finish() {
	used := map[string]bool{}
	for _, sections := range a.sections {
		maps.Copy(used, identifiers(strings.Join(sections, "\n")))
	}
	// A struct is declared after those that it holds.
	for _, s := range slices.Backward(a.structs) {
		if used[s.name] {
			maps.Copy(used, identifiers(s.source))
			a.add(a.existing(s.file), s.source)
		}
	}
	if used[dirConstant] {
		a.sections[mainFile] = slices.Insert(a.sections[mainFile], 0,
			fmt.Sprintf("// %s leads to the module's files from the working directory.\nconst %[1]s = %q\n", dirConstant, a.source().Dir))
	}
	doc := fmt.Sprintf("// Package %s is the module that was in %s.\n", a.name, strconv.Quote(a.source().Dir))
	if a.isRoot() {
		doc = "// This program describes infrastructure. To see what it would change, run: go run . plan\n"
	}
	for _, f := range a.files {
		a.strays(f, a.existing(f))
	}
	for name, sections := range a.sections {
		head := ""
		if name == mainFile {
			head = doc
		}
		a.writeGo(name, head, strings.Join(sections, "\n"))
	}
}

// existing is the Go for a file, or main.go if it has none.
func (a *assembly) existing(f *sourceFile) string {
	if name := a.goFile(f); a.sections[name] != nil {
		return name
	}
	return mainFile
}

// strays keeps the comments that belong to no unit: those at the top of the file, where they are first, and the others at the end.
func (a *assembly) strays(f *sourceFile, name string) {
	for _, u := range a.units {
		for _, piece := range u.pieces {
			if u.kept != "" && piece.file == f {
				a.take(f, f.above(piece.span.Start.Line, false), piece.span.End.Line)
			}
		}
	}
	if top := a.take(f, 1, f.firstBlock()); top != "" {
		a.sections[name] = slices.Insert(a.sections[name], 0, top)
	}
	a.add(name, a.take(f, 1, len(f.lines)))
}

func (f *sourceFile) firstBlock() int {
	first := len(f.lines)
	for start := range f.spans {
		first = min(first, start[0])
	}
	return first
}

// writeGo adds the imports to a file's declarations, and formats it.
func (p *printer) writeGo(name, doc, declarations string) {
	var own, others []string
	eachIdentifier(declarations, func(name string, _ int, selects bool) {
		importPath, list := p.imports[name], &others
		if strings.HasPrefix(importPath, p.modulePath+"/") {
			list = &own
		}
		line := strconv.Quote(importPath)
		if path.Base(importPath) != name {
			line = name + " " + line
		}
		if selects && importPath != "" && name != p.name && !slices.Contains(*list, line) {
			*list = append(*list, line)
		}
	})
	if name == mainFile && p.isRoot() {
		others = append(others, p.backendImports()...)
	}
	imports := ""
	if len(own)+len(others) > 0 {
		imports = "import (\n" + strings.TrimSpace(strings.Join(others, "\n")+"\n\n"+strings.Join(own, "\n")) + "\n)\n\n"
	}
	source := []byte(doc + "package " + p.name + "\n\n" + imports + declarations)
	// If it cannot be formatted, the compiler says which unit is to blame.
	if formatted, err := format.Source(source); err == nil {
		source = formatted
	}
	file, marked := path.Join(p.place, name), source
	var owner *unit
	source = nil
	for line := range strings.Lines(string(marked)) {
		if index, isMarker := strings.CutPrefix(strings.TrimSpace(line), marker); isMarker && p.isMark(index) {
			i, _ := strconv.Atoi(index)
			owner = p.units[i]
			continue
		}
		if source = append(source, line...); strings.HasPrefix(line, "func ") || strings.HasPrefix(line, "type ") {
			owner = nil
		}
		p.owners[file] = append(p.owners[file], culprit{p.directory, owner})
	}
	// Without the markers, fields line up anew. That moves no line.
	if formatted, err := format.Source(source); err == nil {
		source = formatted
	}
	p.written[file] = source
}

func (p *printer) isMark(index string) bool {
	i, err := strconv.Atoi(index)
	return err == nil && i >= 0 && i < len(p.units)
}
