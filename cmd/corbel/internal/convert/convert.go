// Package convert turns a Terraform configuration into a Go module, and proves that the two are equivalent.
//
// It prints the loader's trees, in the most idiomatic form that it expects to mean the same. It then builds the
// result, and package proof compares the graphs. Whatever fails gets a plainer form, down to HCL, and is tried again.
package convert

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/corbel-iac/corbel/cmd/corbel/internal/convert/proof"
	"github.com/corbel-iac/corbel/cmd/corbel/internal/gen"
	"github.com/corbel-iac/corbel/cmd/corbel/internal/infer"
	"github.com/corbel-iac/corbel/cmd/corbel/internal/scaffold"
	"github.com/corbel-iac/corbel/internal/backendblock"
	"github.com/corbel-iac/corbel/internal/diag"
	"github.com/corbel-iac/corbel/internal/modules/fetch"
	"github.com/corbel-iac/corbel/internal/program"
	"github.com/corbel-iac/corbel/internal/provider/install"
)

// Request says what to convert.
type Request struct {
	// Dir holds the configuration, or a CDKTF project with one stack. Out is for the Go module.
	Dir, Out string
	// ModulePath may be empty.
	ModulePath    string
	Corbel        scaffold.Corbel
	BackendConfig map[string]string
	Install       install.Options
	// Progress, which may be nil, is told what takes long.
	Progress func(string)
}

// conversion is what lasts from one draft to the next.
type conversion struct {
	Request
	Origin proof.Origin
	// out is absolute.
	out, modulePath string
	original        *proof.Original
	forms           *proof.Forms
	secrets         *proof.Secrets
	// extracted holds the secrets that the configuration spells out, by the names of their variables.
	extracted map[string]secret
	// keys lists those of them that are in the encryption block.
	keys []string
	// passed holds the inputs whose secret defaults have become arguments.
	passed map[*program.Variable]bool
	// scratch holds the modules that were fetched.
	scratch string

	providers       []*providerPackage
	schemas         proof.Schemas
	providerSchemas infer.Schemas

	// directories starts with the root.
	directories []*directory
	byKey       map[string]*directory
	fetched     map[*directory]*gen.Module

	packageNames names
	// fixedImports holds the paths of the packages that are not modules, by their names.
	fixedImports map[string]string
	backendName  string
}

// mostDrafts bounds the builds. Each unit has at most four forms, but one's failure can hide another's.
const mostDrafts = 16

// Convert writes the module, also if the report says that it is not equivalent.
func Convert(ctx context.Context, r Request) (*Report, error) {
	c, err := open(ctx, r)
	if err != nil {
		return nil, err
	}
	defer c.close()
	if _, err := ownFiles(c.out, nil); err != nil {
		return nil, err
	}
	if err := os.MkdirAll(filepath.Dir(c.out), 0o777); err != nil {
		return nil, err
	}
	// Beside out, relative paths lead where they will from there.
	stage, err := os.MkdirTemp(filepath.Dir(c.out), "corbel-convert-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(stage)
	for attempt := 1; ; attempt++ {
		d, err := c.stage(ctx, stage)
		if err != nil {
			return nil, err
		}
		c.Progress(map[bool]string{true: "Building the program", false: "Building it again, with a plainer form for what differed"}[attempt == 1])
		verdict, err := buildAndProve(ctx, c.question(stage))
		if err != nil {
			return nil, err
		}
		if report := d.report(verdict, stage); verdict.Equivalent() || attempt == mostDrafts || !d.retreat(verdict, stage) {
			return report, deliver(stage, c.out, c.Origin.Source)
		}
	}
}

// Prove compares the program that is in Out with the configuration, and writes nothing.
func Prove(ctx context.Context, r Request) (*Report, error) {
	c, err := open(ctx, r)
	if err != nil {
		return nil, err
	}
	defer c.close()
	if _, err := os.Stat(filepath.Join(c.out, "go.mod")); err != nil {
		return nil, fmt.Errorf("%s holds no program to compare: convert first, without --prove-only", r.Out)
	}
	c.Progress("Building the program")
	verdict, err := buildAndProve(ctx, c.question(c.out))
	return &Report{Verdict: verdict}, err
}

func (c *conversion) question(dir string) proof.Request {
	return proof.Request{Origin: c.Origin, Dir: dir, Schemas: c.schemas}
}

func (c *conversion) close() { _ = os.RemoveAll(c.scratch) } // It is temporary.

// open loads the configuration and the schemas.
func open(ctx context.Context, r Request) (_ *conversion, err error) {
	c := &conversion{Request: r, packageNames: reserved(), fixedImports: map[string]string{}, fetched: map[*directory]*gen.Module{}}
	if c.Progress == nil {
		c.Progress = func(string) {}
	}
	if err := c.locate(); err != nil {
		return nil, err
	}
	if c.scratch, err = os.MkdirTemp("", "corbel-modules-"); err != nil {
		return nil, err
	}
	defer func() {
		if err != nil {
			c.close()
		}
	}()
	if err := c.load(ctx); err != nil {
		return nil, err
	}
	const library = "github.com/corbel-iac/corbel/"
	for _, pkg := range []string{"infra", "infra/tf", "runtime/cli"} {
		c.addImport(func(string) string { return library + pkg }, filepath.Base(pkg))
	}
	if err := c.readSchemas(ctx); err != nil {
		return nil, err
	}
	if b := c.original.Backend; !b.Vacant {
		c.backendName = c.addImport(func(string) string { return backendblock.Parent + b.Package }, b.Package, b.Package+"state")
	}
	c.forms, c.secrets = proof.NewForms(c.original.Config, c.schemas), proof.FindSecrets(c.original.Config, c.schemas)
	c.findDirectories()
	c.extractSecrets()
	return c, c.checkBackend()
}

// locate finds the configuration, and makes sure that the output is not in it.
func (c *conversion) locate() (err error) {
	given, err := resolved(c.Dir)
	if err != nil {
		return err
	}
	if c.out, err = resolved(c.Out); err != nil {
		return err
	}
	if _, err := os.ReadDir(c.Dir); err != nil {
		return err
	}
	if _, err := os.ReadDir(c.Out); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if within(given, c.out) {
		return diag.Errorf(diag.Pos{}, "--out is inside %s, which corbel convert never changes", c.Dir).Mend("Choose a directory beside it, such as %s.", given+"-go")
	}
	if c.modulePath, err = scaffold.ModulePath(c.out, c.ModulePath); err != nil {
		return err
	}
	c.Origin = proof.Origin{Source: given, BackendConfig: c.BackendConfig}
	for _, stacks := range []string{"cdktf.out/stacks/*", "stacks/*", "cdktf.out"} {
		found, _ := fs.Glob(os.DirFS(given), stacks+"/cdk.tf.json")
		if holdsConfiguration(given) || found == nil {
			continue
		}
		for i, file := range found {
			found[i] = filepath.Join(c.Dir, filepath.Dir(file))
		}
		if len(found) > 1 {
			return diag.Errorf(diag.Pos{}, "%s has %d stacks, and each becomes a program of its own", c.Dir, len(found)).Mend("Name one: %s", strings.Join(found, ", "))
		}
		c.Origin.Source, err = resolved(found[0])
		return err
	}
	if !holdsConfiguration(given) {
		return diag.Errorf(diag.Pos{}, "%s has no .tf, .tofu or cdk.tf.json files", c.Dir).Mend("Name a root module. In a CDKTF project, run cdktf synth first.")
	}
	return nil
}

// load fetches the remote modules that the source has not installed.
func (c *conversion) load(ctx context.Context) error {
	web := c.Install
	web.Dir = c.scratch
	installer, err := fetch.NewInstaller(ctx, web)
	if err != nil {
		return err
	}
	defer installer.Close()
	fetching := c.Origin
	fetching.Fetch = installer
	if c.original, err = fetching.Load(); err != nil {
		return err
	}
	c.Origin.Fetched = c.scratch
	return installer.Commit()
}

// stage writes a draft, with all that it needs to build and to run.
func (c *conversion) stage(ctx context.Context, into string) (*draft, error) {
	d, err := c.draft()
	if err = cmp.Or(err, os.RemoveAll(into)); err != nil {
		return nil, err
	}
	if err := scaffold.WriteModule(into, c.modulePath, c.Corbel); err != nil {
		return nil, err
	}
	for name, content := range d.written {
		file := filepath.Join(into, name)
		if err := cmp.Or(os.MkdirAll(filepath.Dir(file), 0o777), os.WriteFile(file, content, 0o666)); err != nil {
			return nil, err
		}
	}
	if err := errors.Join(d.copyAssets(into), d.writeBindings(into)); err != nil {
		return nil, err
	}
	for _, dir := range c.called() {
		if dir.kept != "" {
			if err := c.writeTypedCall(ctx, dir, into); err != nil {
				return nil, err
			}
		}
	}
	return d, nil
}
