package gen

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/corbel-iac/corbel/cmd/corbel/internal/infer"
	"github.com/corbel-iac/corbel/internal/addrs"
	"github.com/corbel-iac/corbel/internal/bindings"
	"github.com/corbel-iac/corbel/internal/modules"
	"github.com/corbel-iac/corbel/internal/program"
)

// The files of a module's package.
const (
	moduleFile = "module" + fileSuffix
	// ManifestFile pins what is in archiveFile.
	ManifestFile = "module_gen.json"
	archiveFile  = "module_gen.zip"
)

// modulePrefix starts what the first line says that a module's package is generated from.
const modulePrefix = "the module "

// Module describes the package to generate for a Terraform module.
type Module struct {
	// Source and Version are for people to read, and Name is what the package may be called.
	Source, Version, Name string
	// Dir leads to a local module from the root of the Go module, with slashes.
	Dir string
	// Manifest and Trees hold all that was fetched.
	Manifest modules.Records
	Trees    []modules.Tree

	// Values are the module's own, and Types knows them.
	Values []*program.Value
	Types  *infer.Types
	// Aliases are the provider configurations that it must be given, such as "aws.peer".
	Aliases []string

	// Package and Descriptions are as in Bindings.
	Package      string
	Descriptions bool
}

// ModuleSummary says what Write did.
type ModuleSummary struct {
	Package         string
	Inputs, Outputs int
}

// Write makes dir hold the package, as [Bindings.Write] does.
func (m Module) Write(dir string) (ModuleSummary, error) {
	out, err := inspect(dir, func(from string) bool { return strings.HasPrefix(from, modulePrefix) })
	if err != nil {
		return ModuleSummary{}, err
	}
	out.adopt(ManifestFile, archiveFile)
	if m.Package, err = out.packageName(m.Package, m.Name); err != nil {
		return ModuleSummary{}, err
	}
	inputs, outputs, err := m.Shapes()
	if err != nil {
		return ModuleSummary{}, err
	}
	source, err := m.source(inputs, outputs, !out.documented)
	if err != nil {
		return ModuleSummary{}, err
	}
	files := []file{{moduleFile, source}}
	if len(m.Manifest) > 0 {
		archive, err := modules.Pack(m.Trees)
		if err != nil {
			return ModuleSummary{}, err
		}
		files = append(files, file{ManifestFile, m.Manifest.Encode()}, file{archiveFile, archive})
	}
	_, err = out.replace(files)
	return ModuleSummary{m.Package, len(inputs.Fields), len(outputs.Fields)}, err
}

// adopt counts files without a first line as generated, if they lie beside one that has it.
func (d *directory) adopt(names ...string) {
	for _, name := range names {
		if content, err := os.ReadFile(filepath.Join(d.path, name)); err == nil && len(d.generated) > 0 {
			d.generated[name] = content
			delete(d.foreign, name)
		}
	}
}

// Shapes are those of the structs Inputs and Outputs.
func (m Module) Shapes() (inputs, outputs *bindings.Shape, err error) {
	in, out := newModuleShapes(m.Types.Secrets()), newModuleShapes(nil)
	inputFields, outputFields := map[string]bindings.Field{}, map[string]bindings.Field{}
	for _, v := range m.Values {
		var f bindings.Field
		switch v.Addr.Kind {
		case addrs.Input:
			f = in.input(v)
			inputFields[v.Addr.Name] = f
		case addrs.Result:
			f = out.field(part{Type: m.Types.Value(v)})
			f.Description = v.Description
			if v.Deprecated != "" {
				f.Description += "\n\nDeprecated: " + v.Deprecated
			}
			outputFields[v.Addr.Name] = f
		}
	}
	// A nested struct may have the same fields, and must not get the trailer.
	inputs, outputs = new(*in.Intern(inputFields)), out.Intern(outputFields)
	names := bindings.Namespace{}
	for _, f := range inputs.Fields {
		names[f.Name] = true
	}
	for _, alias := range m.Aliases {
		inputs.Trailer += fmt.Sprintf("\n// Required. The configuration that the module calls %s, as infra.Alias or infra.Configure returns it.\n%s infra.Provider %s\n",
			alias, names.Claim("Provider"+bindings.Exported(bindings.Words(alias))), quoteTag(`corbel:"-" provider:`+strconv.Quote(alias)))
	}
	return inputs, outputs, cmp.Or(in.Err, out.Err)
}

const moduleFunctions = `
// New calls the module, whose addresses then start with module.NAME. It takes infra.Using and infra.DependsOn.
func New(s *infra.Scope, name string, inputs Inputs, options ...infra.ModuleOption) Outputs {
	return tf.New[Outputs](module, s, name, inputs, options...)
}

// ForEach calls the module with an instance module.NAME["KEY"] for each element of a map. It calls write as infra.ForEach does.
func ForEach[E any](s *infra.Scope, name string, elements infra.Map[E], write func(key infra.String, element E) Inputs, options ...infra.ModuleOption) infra.Map[Outputs] {
	return tf.ForEach[Outputs](module, s, name, elements, write, options...)
}

// Count calls the module with the instances module.NAME[0] to module.NAME[count-1]. It calls write as infra.Count does.
func Count[N infra.Numeric](s *infra.Scope, name string, count N, write func(index infra.Number) Inputs, options ...infra.ModuleOption) infra.List[Outputs] {
	return tf.Count[Outputs](module, s, name, count, write, options...)
}
`

func (m Module) source(inputs, outputs *bindings.Shape, packageDoc bool) ([]byte, error) {
	p := printer{descriptions: m.Descriptions}
	p.WriteString(moduleFunctions)
	for _, top := range []struct {
		name, doc string
		shape     *bindings.Shape
	}{
		{"Inputs", "are the module's variables. One that is left unset takes its default.", inputs},
		{"Outputs", "are the module's results. Pass the whole struct to infra.DependsOn to wait for all of the module.", outputs},
	} {
		l := bindings.LayOut(top.name, top.shape)
		fmt.Fprintf(&p, "\n// %s %s\n", top.name, top.doc)
		p.structType(l, l.Declarations[0], "isObject")
		p.nestedTypes(l)
	}
	p.WriteString("\ntype isObject = infra.Object\n")

	imports, members := fmt.Sprintf("%q\n%q", infraPackage, infraPackage+"/tf"), fmt.Sprintf("Format: %q", tagFormat)
	if m.Dir != "" {
		members += fmt.Sprintf(", Dir: %q", m.Dir)
	}
	if len(m.Manifest) > 0 {
		imports, members = "_ \"embed\"\n\n"+imports, members+", Manifest: manifest, Archive: archive"
		fmt.Fprintf(&p, "\nvar (\n//go:embed %s\nmanifest string\n//go:embed %s\narchive string\n)\n", ManifestFile, archiveFile)
	}
	fmt.Fprintf(&p, "\nvar module = &tf.Package{%s}\n", members)

	var doc printer
	if packageDoc {
		doc.doc(fmt.Sprintf("Package %s calls the Terraform module %s.", m.Package, strings.TrimSpace(m.Source+" "+m.Version)), "", false)
	}
	return assemble(modulePrefix+strconv.Quote(m.Source), m.Package, doc.String(), "(\n"+imports+"\n)", p.Bytes())
}
