package convert

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
)

// marker starts a line that names the unit which the following lines belong to. It is taken out of the file.
const marker = "// corbel convert: unit "

// function is the statements of one run.
type function struct {
	statements []statement
	uses       map[string]bool
}

// assembly lays a directory's statements out in files and functions.
type assembly struct {
	*printer
	// sections holds the declarations of each file, by its name.
	sections  map[string][]string
	functions []*function
	// shared holds the variables that several functions use, which are fields.
	shared map[string]bool
}

// print writes the directory's package, and returns its signature.
func (p *printer) print() (types signature) {
	a := assembly{printer: p, sections: map[string][]string{}, shared: map[string]bool{}}
	p.nameLocals()
	var inputs, outputs string
	if !p.isRoot() {
		types.inputs, inputs = p.declareInputs()
	}
	for _, run := range p.runs() {
		f := &function{}
		for _, u := range run {
			f.statements = append(f.statements, p.statement(u))
		}
		a.functions = append(a.functions, f)
	}
	result := &function{}
	if !p.isRoot() {
		types.outputs, outputs, result = p.declareOutputs()
	}
	if p.changed {
		return types
	}
	a.add(a.fileOf("variable"), inputs)
	a.add(a.fileOf("output"), outputs)
	a.arrange(types, result)
	a.finish()
	return types
}

func (a *assembly) add(file, source string) {
	if source != "" {
		a.sections[file] = append(a.sections[file], source)
	}
}

const mainFile = "main.go"

// fileOf is the file with the first unit of a kind.
func (a *assembly) fileOf(kind string) string {
	if u := find(a.units, func(u *unit) bool { return u.kind == kind }); u != nil {
		return a.goFile(u.file())
	}
	return mainFile
}

// goFile is main.go for all of a directory that has one file.
func (a *assembly) goFile(f *sourceFile) string {
	if len(a.files) == 1 {
		return mainFile
	}
	return goFile(f)
}

// declareOutputs writes the struct of a module's outputs, and the statement that returns them. The type is nil if there are none.
func (p *printer) declareOutputs() (t *goType, source string, result *function) {
	var members []member
	var values []statement
	for _, u := range p.units {
		if u.kind == "output" && u.kept == "" {
			s := p.statement(u)
			m := present(u.name, s.t)
			if m.comment = s.comment; u.value.Description != "" {
				m.comment += described(u.value.Description)
			}
			members, values = append(members, m), append(values, s)
		}
	}
	if members == nil {
		return nil, "", &function{}
	}
	source = "// Outputs are the module's results.\ntype Outputs struct {\n" + p.structSource(members) + "}\n"
	text := "return tf.Outputs(s, Outputs{\n"
	for i, s := range values {
		text += p.mark(s.unit) + members[i].name + ": " + s.text + ",\n"
	}
	return p.newStruct("Outputs", members), source, &function{statements: []statement{{unit: values[0].unit, code: code{text: text + "})"}}}}
}

func (p *printer) mark(u *unit) string { return marker + strconv.Itoa(slices.Index(p.units, u)) + "\n" }

// arrange writes the package's function. With statements from several files, that calls a method for each.
func (a *assembly) arrange(types signature, result *function) {
	parameters, arguments, results, body := "s *infra.Scope", "s", "", a.preamble()
	if types.inputs != nil {
		parameters, arguments, body = parameters+", in Inputs", "s, in", "in = tf.Inputs(s, in, "+a.defaults+")\n"+body
	}
	if types.outputs != nil {
		results = " Outputs"
	}
	if i := slices.IndexFunc(a.functions, a.onlyValidates); !a.isRoot() && len(a.functions) > 1 && i >= 0 {
		rules := a.functions[i]
		a.functions, body = slices.Delete(a.functions, i, i+1), body+"validate("+arguments+")\n"
		a.add(a.goFile(rules.statements[0].file()), "func validate("+parameters+") {\n"+a.write(rules, nil)+"}\n")
	}
	all := append(slices.Clone(a.functions), result)
	for _, f := range all {
		f.uses = map[string]bool{}
		for _, s := range f.statements {
			maps.Copy(f.uses, identifiers(s.before+s.text+"\n"+strings.Join(s.after, "\n")))
		}
	}
	receiver := ""
	if len(a.functions) > 1 {
		receiver = map[bool]string{true: "stack", false: "module"}[a.isRoot()]
		calls := a.methods(all, receiver, parameters, results)
		body += "\nvar m " + receiver + "\n" + strings.ReplaceAll(calls, "()", "("+arguments+")")
	} else {
		for _, f := range all {
			body += "\n" + a.write(f, all)
		}
	}
	head := fmt.Sprintf("// New declares the module in the scope that s.Module gives.\nfunc New(%s)%s", parameters, results)
	if a.isRoot() {
		head = "func main() { cli.Main(Stack) }\n\n// Stack declares the infrastructure.\nfunc Stack(s *infra.Scope)"
	}
	first := []string{head + " {\n" + strings.TrimSpace(body) + "\n}\n"}
	if receiver != "" {
		first = append(first, "// "+receiver+" holds what one file declares, and another uses.\ntype "+receiver+" struct {\n"+a.fields()+"}\n")
	}
	a.sections[mainFile] = append(first, a.sections[mainFile]...)
}

// onlyValidates reports whether a function has only rules for inputs, which need nothing else.
func (a *assembly) onlyValidates(f *function) bool {
	return !slices.ContainsFunc(f.statements, func(s statement) bool { return s.kind != "variable" || len(a.needs(s.unit)) > 0 })
}

// methods writes one for each function, and returns the calls, without their arguments.
func (a *assembly) methods(all []*function, receiver, parameters, results string) (calls string) {
	for _, f := range all {
		for _, s := range f.statements {
			if slices.ContainsFunc(all, func(other *function) bool { return other != f && other.uses[s.variable] }) {
				a.shared[s.variable] = true
			}
		}
	}
	for i, f := range all {
		if f.statements == nil {
			continue
		}
		from, name, returns := f.statements[0].file(), "outputs", results
		if i < len(all)-1 {
			wish := "declare" + exported(from.stem())
			name, returns = a.taken.claim(wish, wish+"Rest"), ""
		} else {
			calls += "return "
		}
		calls += "m." + name + "()\n"
		a.add(a.goFile(from), fmt.Sprintf("func (m *%s) %s(%s)%s {\n%s}\n", receiver, name, parameters, returns, a.write(f, all)))
	}
	return calls
}

func (a *assembly) fields() (fields string) {
	for _, f := range a.functions {
		for _, s := range f.statements {
			if a.shared[s.variable] {
				fields += s.variable + " " + a.spell(s.t) + "\n"
			}
		}
	}
	return fields
}

// write gives the body of a function. A result that none of all uses gets no variable.
func (a *assembly) write(f *function, all []*function) string {
	var body strings.Builder
	compact := false
	for i, s := range f.statements {
		text := s.text
		switch used := slices.ContainsFunc(all, func(other *function) bool { return other.uses[s.variable] }); {
		case a.shared[s.variable]:
			text = s.variable + " = " + text
		case used:
			text = s.variable + " := " + text
		case s.kind == "local" && !s.named:
			text = "_ = " + text
		}
		text = strings.TrimSpace(strings.Join(append([]string{s.before + text}, s.after...), "\n"))
		short := !strings.Contains(text, "\n")
		if i > 0 && (!short || !compact || s.comment != "" || s.kind != f.statements[i-1].kind) {
			body.WriteString("\n")
		}
		body.WriteString(a.mark(s.unit) + s.comment + a.qualify(text) + "\n")
		compact = short
	}
	return body.String()
}

// qualify makes fields of the shared variables.
func (a *assembly) qualify(source string) string {
	var qualified strings.Builder
	done := 0
	eachIdentifier(source, func(name string, offset int, _ bool) {
		if a.shared[name] {
			qualified.WriteString(source[done:offset] + "m.")
			done = offset
		}
	})
	return qualified.String() + source[done:]
}

// preamble writes what the terraform block said, and includes what stays HCL.
func (a *assembly) preamble() (body string) {
	if a.isRoot() {
		body = a.storeState()
	}
	for _, pkg := range a.providers {
		var texts []string
		for _, c := range pkg.requirement.Constraints {
			if a.fileAt(c.Pos) != nil && a.holdsFile(c.Pos.File) && !slices.Contains(texts, c.Text) {
				texts = append(texts, c.Text)
				body += fmt.Sprintf("infra.RequireVersion[%s.Provider](s, %q)\n", pkg.name, c.Text)
			}
		}
	}
	if kept := a.leftovers(); kept != nil {
		body += fmt.Sprintf("\n// What Go cannot say is in %s.\ntf.Include(s, %q)\n", strings.Join(kept, ", "), a.place)
	}
	return body
}
