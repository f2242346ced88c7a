package export

import (
	"bytes"
	"cmp"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/corbel-iac/corbel/internal/diag"
	"github.com/corbel-iac/corbel/internal/export/syntax"
	"github.com/corbel-iac/corbel/internal/program"
)

// outsideDir holds the copies of what does not lie below the working directory. All else keeps its path, and so its path.module.
const outsideDir = "outside"

// copier finds each loaded file a place in the export.
type copier struct {
	*writer
	workingDir string
	// trees is by the directory that holds all that one call needs, and tells where it is in the export.
	trees     map[string]string
	treeNames names
	// calls holds the calls of registry modules, by the directory of the copy that makes them and then by name.
	calls map[string]map[string][]*program.Module
}

// keepDirectories keeps the directories of Go's modules off those of loaded ones.
func keepDirectories(c *program.Config) (kept names) {
	for _, m := range c.Modules {
		for _, source := range append([]*program.Source{m.Source}, m.Included...) {
			if source == nil {
				continue
			}
			if steps := strings.Split(source.Dir, "/"); len(steps) > 1 && steps[0] == modulesDir && kept.lastSuffix[strings.ToLower(steps[1])] == 0 {
				kept.claim(steps[1])
			}
		}
	}
	return kept
}

func (w *writer) copyLoaded() {
	workingDir, err := filepath.Abs(w.config.Environment.Dir)
	w.problems = append(w.problems, diag.FromError(err)...)
	c := copier{writer: w, workingDir: filepath.ToSlash(workingDir), trees: map[string]string{}, calls: map[string]map[string][]*program.Module{}}
	for _, declared := range w.config.Modules {
		m := w.modules[declared.Addr]
		if m.Source != nil {
			continue
		}
		for i, source := range m.Included {
			c.include(m, source, i > 0)
		}
		for _, child := range m.Children {
			if child.Source != nil {
				c.call(w.modules[child.Addr])
			}
		}
	}
	c.writePins()
	w.withholdKeys()
}

func isAbsolute(dir string) bool { return filepath.IsAbs(filepath.FromSlash(dir)) }

func (c *copier) absolute(dir string) string {
	if isAbsolute(dir) {
		return dir
	}
	return path.Join(c.workingDir, dir)
}

// placing returns what maps some directories into the export, and keeps the paths between them.
func (c *copier) placing(name string, dirs []string) func(string) string {
	if !slices.ContainsFunc(dirs, func(dir string) bool { return !filepath.IsLocal(dir) }) {
		return path.Clean
	}
	tree := c.absolute(dirs[0])
	for _, dir := range dirs {
		for !strings.HasPrefix(c.absolute(dir)+"/", strings.TrimSuffix(tree, "/")+"/") && tree != path.Dir(tree) {
			tree = path.Dir(tree)
		}
	}
	if c.trees[tree] == "" {
		c.trees[tree] = path.Join(outsideDir, c.treeNames.claim(directoryName(name)))
	}
	return func(dir string) string { return path.Join(c.trees[tree], strings.TrimPrefix(c.absolute(dir), tree)) }
}

// include copies a directory's files into that of a Go module. Only one of several may keep its required_providers.
func (c *copier) include(m *module, source *program.Source, further bool) {
	place := c.placing("included", []string{source.Dir})
	spell := func(dir string) string {
		if isAbsolute(dir) {
			return dir
		}
		return place(dir)
	}
	for _, text := range source.Texts {
		name := text.Name
		for n := 2; c.result.Origins[path.Join(m.dir, name)] != ""; n++ {
			name = strconv.Itoa(n) + "_" + text.Name
		}
		edits := c.respell(text, cmp.Or(m.dir, "."), spell)
		if further {
			edits = append(edits, edit{text.Required, ""})
		}
		c.addText(path.Join(m.dir, name), source, text, edits)
	}
	c.addReads(source, place)
}

// call copies a module that a Go module calls, with the local ones below it, and says how to name it.
func (c *copier) call(m *module) {
	if m.source = m.Source.Address; m.Source.Fetched {
		c.gatherCalls(m.Module, nil)
		return
	}
	var sources []*program.Source
	var dirs []string
	eachModule(m.Module, func(below *program.Module) {
		if source := below.Source; !source.Fetched {
			sources, dirs = append(sources, source), append(dirs, source.Dir)
			if below != m.Module {
				dirs = append(dirs, highest(below.Parent.Source.Dir, source.Written))
			}
		}
	})
	if slices.ContainsFunc(sources, func(s *program.Source) bool { return s.Dir == "." }) {
		dirs = append(dirs, c.workingDir) // The export's own root is taken.
	}
	place := c.placing(m.Name, dirs)
	for _, source := range sources {
		spell := func(dir string) string {
			if dir == source.Dir && !isAbsolute(dir) {
				return place(dir)
			}
			return dir
		}
		for _, text := range source.Texts {
			c.addText(path.Join(place(source.Dir), text.Name), source, text, c.respell(text, place(source.Dir), spell))
		}
		c.addReads(source, place)
	}
	c.gatherCalls(m.Module, place)
	relative, _ := filepath.Rel(filepath.Clean(m.parent.dir), place(m.Source.Dir)) // Both are local.
	if m.source = filepath.ToSlash(relative); !strings.HasPrefix(m.source, "../") {
		m.source = "./" + m.source
	}
}

// highest is the directory that a local source climbs to before it descends.
func highest(from, source string) string {
	for step := range strings.SplitSeq(path.Clean(strings.ReplaceAll(source, `\`, "/")), "/") {
		if step == ".." {
			from = path.Join(from, step)
		}
	}
	return from
}

type edit struct {
	program.Span
	text string
}

// respell writes out each path that OpenTofu would give another value in the copy, which lies in dir.
func (c *copier) respell(text *program.Text, dir string, spell func(string) string) (edits []edit) {
	for _, use := range text.Paths {
		there, wanted := dir, spell(use.Value)
		if use.Name == "path.root" {
			there = "."
		}
		note := diag.Warnf(use.Pos, "%s is %q in the export, and not %q", use.Name, wanted, use.Value).
			Mend("It leads out of the working directory. If the path ends up in an argument, OpenTofu plans to change that.")
		if wanted != use.Value && !slices.Contains(c.result.Notes, note) {
			c.result.Notes = append(c.result.Notes, note)
		}
		if wanted == there {
			continue
		}
		quoted := syntax.Quote(wanted)
		if strings.HasSuffix(text.Name, ".json") {
			quoted = strings.NewReplacer(`\`, `\\`, `"`, `\"`).Replace(quoted)
		}
		edits = append(edits, edit{use.Span, quoted})
	}
	return edits
}

func (c *copier) addText(file string, source *program.Source, text *program.Text, edits []edit) {
	slices.SortFunc(edits, func(a, b edit) int { return a.Start - b.Start })
	var copied bytes.Buffer
	done := 0
	for _, e := range edits {
		if e.Start >= done {
			copied.Write(text.Content[done:e.Start])
			copied.WriteString(e.text)
			done = e.End
		}
	}
	copied.Write(text.Content[done:])
	c.result.Files[file], c.result.Origins[file] = copied.String(), path.Join(c.absolute(source.Dir), text.Name)
}

// addReads takes along what a source reads by a relative path.
func (c *copier) addReads(source *program.Source, place func(string) string) {
	for _, read := range source.Reads {
		switch {
		case isAbsolute(read) || read == ".":
		case strings.HasPrefix(read+"/", source.Dir+"/"):
			c.result.reads[place(read)] = c.absolute(read)
		case filepath.IsLocal(read):
			c.result.reads[read] = c.absolute(read)
		}
	}
}

// redirections overrides the calls in included files, whose modules lie elsewhere or have an exact version.
func (w *writer) redirections(m *module) string {
	var page syntax.Page
	for _, child := range m.Children {
		call := w.modules[child.Addr]
		if child.Pos.IsHCL() && (child.Source.Version != "" || !child.Source.Fetched && path.Clean(call.source) != path.Clean(child.Source.Written)) {
			page.Block("module", []string{child.Name}, func() { call.writeSource(&page) })
		}
	}
	return page.String()
}
