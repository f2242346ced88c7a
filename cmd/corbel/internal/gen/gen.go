// Package gen turns a provider's schema, or a module's inputs and outputs, into Go bindings: structs whose tags
// carry all that synth needs to know.
package gen

import (
	"fmt"
	"runtime"

	"golang.org/x/sync/errgroup"

	"github.com/corbel-iac/corbel/internal/addrs"
	"github.com/corbel-iac/corbel/internal/bindings"
	"github.com/corbel-iac/corbel/internal/provider"
)

// tagFormat is the version of the struct tags. Synth reads it from the Provider type.
const tagFormat = "v1"

// fileSuffix ends every file's name, so that none ends in _test or in a platform.
const fileSuffix = "_gen.go"

// Bindings describes one package to generate.
type Bindings struct {
	Source addrs.Source
	// Version is the one that Schema came from. A built-in provider has none.
	Version string
	// Constraint defaults to the releases that are compatible with Version.
	Constraint string
	// Implementation is the import path of the package that registers a bundled provider.
	Implementation string
	Schema         *provider.Schema

	// Package overrides the name that the output directory suggests.
	Package string
	// Only holds patterns for the types to generate. Without any, all are generated.
	Only []string
	// Descriptions puts the provider's own text into the doc comments.
	Descriptions bool
}

// Summary says what Write did.
type Summary struct {
	Package                            string
	Resources, DataSources, Ephemerals int
	// Removed counts the files of an earlier run that are no longer wanted.
	Removed int
}

// Write makes dir hold the bindings. It leaves alone the files that it did not
// generate, and changes nothing until all of its own are ready.
func (b Bindings) Write(dir string) (Summary, error) {
	types, err := selectTypes(bindings.Types(b.Source.Type, b.Schema), b.Only)
	if err != nil {
		return Summary{}, err
	}
	out, err := inspect(dir, func(from string) bool {
		earlier, err := addrs.ParseSource(from)
		return err == nil && earlier.Type == b.Source.Type
	})
	if err != nil {
		return Summary{}, err
	}
	if b.Package, err = out.packageName(b.Package, b.Source.Type); err != nil {
		return Summary{}, err
	}
	files, err := b.render(types, !out.documented)
	if err != nil {
		return Summary{}, err
	}
	summary := Summary{Package: b.Package}
	for _, t := range types {
		switch t.Kind {
		case bindings.DataSource:
			summary.DataSources++
		case bindings.Ephemeral:
			summary.Ephemerals++
		default:
			summary.Resources++
		}
	}
	summary.Removed, err = out.replace(files)
	return summary, err
}

// file is one generated source file.
type file struct {
	name   string
	source []byte
}

func (b Bindings) render(types []bindings.Type, packageDoc bool) ([]file, error) {
	files := make([]file, len(types)+1)
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	group.Go(func() error {
		source, err := b.providerFile(types, packageDoc)
		if err != nil {
			return fmt.Errorf("the configuration of %s: %w", b.Source, err)
		}
		files[len(types)] = file{"provider" + fileSuffix, source}
		return nil
	})
	for i, t := range types {
		group.Go(func() error {
			source, err := b.typeFile(t)
			if err != nil {
				return fmt.Errorf("%s %s: %w", t.Kind, t.Wire, err)
			}
			files[i] = file{t.File + fileSuffix, source}
			return nil
		})
	}
	return files, group.Wait()
}
