package main

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"

	"github.com/corbel-iac/corbel/cmd/corbel/internal/gen"
	"github.com/corbel-iac/corbel/cmd/corbel/internal/gen/origin"
	"github.com/corbel-iac/corbel/internal/provider/install"
)

type genCommand struct {
	Source string `arg:"" optional:"" help:"A provider, as [HOST/]NAMESPACE/TYPE[@VERSION], or the directory of a Go package that calls bundle.Register, starting with a dot."`

	Out            string   `required:"" placeholder:"DIR" help:"The package's directory. Only generated files in it are replaced."`
	Only           []string `placeholder:"PATTERNS" help:"Generate only these types, such as aws_vpc,aws_s3_*. A pattern that starts with resource. or data. matches only that kind."`
	Package        string   `placeholder:"NAME" help:"The Go package's name, if it is not the directory's."`
	NoDescriptions bool     `help:"Leave the provider's or the module's own text out of the doc comments."`
	PluginDir      string   `placeholder:"DIR" help:"A filesystem mirror to use as the only source of providers ($CORBEL_PLUGIN_DIR)."`
	Provider       string   `placeholder:"SOURCE" help:"Which provider to take from a Go package that registers several."`

	Module    string `placeholder:"SOURCE[@VERSION]" help:"Generate a package that calls a Terraform module: a path that starts with a dot, a registry's address, or the URL of a git repository or an archive."`
	Upgrade   bool   `help:"With --module, take the newest versions that are allowed, in place of those that the package pins."`
	NoSchemas bool   `help:"With --module, install no providers. Outputs that come from resources are then of type Any."`
}

func (genCommand) Help() string {
	return `VERSION is a version, a constraint or "latest". Without it, corbel takes the version in this directory's .terraform.lock.hcl, or for a module the one that its package pins, or else the newest.

Examples:

    corbel gen hashicorp/aws --out gen/aws
    corbel gen "hashicorp/aws@~> 6.0" --out gen/aws --only "aws_vpc,aws_s3_*"
    corbel gen ./provider --out gen/pizza
    corbel gen --module terraform-aws-modules/vpc/aws@6 --out gen/vpc
    corbel gen --module ./modules/site --out gen/site`
}

func (c genCommand) Run(ctx context.Context, term console) error {
	switch {
	case c.Out == "":
		return errors.New("--out is empty: name the package's directory, such as gen/aws")
	case c.Module != "":
		return c.module(ctx, term)
	case c.Source == "":
		return errors.New("name a provider, such as hashicorp/aws, or a module with --module")
	case c.Upgrade || c.NoSchemas:
		return errors.New("--upgrade and --no-schemas go only with --module")
	}
	bindings, err := c.load(ctx, term)
	if err != nil {
		return err
	}
	bindings.Package, bindings.Only, bindings.Descriptions = c.Package, c.Only, !c.NoDescriptions
	summary, err := bindings.Write(c.Out)
	if err != nil {
		return err
	}
	_, err = fmt.Fprint(term.out, c.report(bindings, summary))
	return err
}

func (c genCommand) load(ctx context.Context, term console) (gen.Bindings, error) {
	switch {
	case origin.IsPackage(c.Source) && sameDirectory(c.Source, c.Out):
		return gen.Bindings{}, errors.New("bindings import the provider's package, so --out must be another directory")
	case origin.IsPackage(c.Source):
		return origin.Bundled(ctx, c.Source, c.Provider)
	case c.Provider != "":
		return gen.Bindings{}, errors.New("--provider goes only with the directory of a Go package, such as ./provider")
	}
	bindings, err := origin.Published(ctx, c.Source, c.installing(term))
	if goFiles, _ := fs.Glob(os.DirFS(c.Source), "*.go"); err != nil && len(goFiles) > 0 {
		err = fmt.Errorf("%w\n  If you meant the Go package in that directory, write ./%s", err, c.Source)
	}
	return bindings, err
}

func (c genCommand) installing(term console) install.Options {
	return install.Options{PluginDir: c.PluginDir, Progress: func(event install.Event) {
		if event.Kind != install.Received {
			fmt.Fprintln(term.progress, event)
		}
	}}
}

func sameDirectory(a, b string) bool {
	first, firstErr := os.Stat(a)
	second, secondErr := os.Stat(b)
	return firstErr == nil && secondErr == nil && os.SameFile(first, second)
}

func (c genCommand) report(bindings gen.Bindings, summary gen.Summary) string {
	release := strings.TrimSpace(bindings.Source.String() + " " + bindings.Version)
	resources := count(summary.Resources, "resource")
	if summary.Ephemerals > 0 {
		resources += ", " + count(summary.Ephemerals, "ephemeral resource")
	}
	text := fmt.Sprintf("Wrote package %s in %s: %s and %s of %s.\n", summary.Package, c.Out,
		resources, count(summary.DataSources, "data source"), release)
	if summary.Removed > 0 {
		text += fmt.Sprintf("Removed %s of an earlier run.\n", count(summary.Removed, "file"))
	}
	return text
}

func count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprint(n, " ", noun)
}
