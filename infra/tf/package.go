package tf

import (
	"cmp"
	"os"
	"path/filepath"
	"sync"

	"github.com/corbel-iac/corbel/internal/diag"
	"github.com/corbel-iac/corbel/internal/frontend/golang"
	"github.com/corbel-iac/corbel/internal/frontend/hcl"
	"github.com/corbel-iac/corbel/internal/modules"
)

// format is the version of the generated packages that this release reads.
const format = "v1"

const regenerate = "Generate the package again with corbel gen --module."

// Package describes the module of a package that corbel gen --module has written. Only that code uses it.
type Package struct {
	// Format is the version of that code.
	Format string
	// Dir leads to a local module from the root of the Go module.
	Dir string
	// Manifest and Archive hold the modules that were fetched.
	Manifest, Archive string

	once   sync.Once
	bundle *modules.Bundle
	err    error
}

func (p *Package) load(host golang.Host, call hcl.Call) {
	p.once.Do(func() { p.bundle, p.err = modules.OpenBundle(p.Manifest, p.Archive) })
	var err error
	top := modules.KeyOf(host.Module().Addr)
	call.Resolve = hcl.Located(embedded{p.bundle, top, host})
	switch {
	case p.Format != format:
		err = diag.Errorf(diag.Pos{}, "the module's package is not in the format %s, which this version of Corbel reads", format).
			Mend("Upgrade Corbel, or generate it again with corbel gen --module.")
	case p.err != nil:
		err = damaged(p.err)
	case p.Dir != "":
		call.Dir.Path, err = localPath(host.Dir(), p.Dir)
	default:
		own := p.bundle.Source()
		call.Dir, err = call.Resolve(hcl.Request{Key: top, Source: own.Source, Version: own.Version})
	}
	if err != nil {
		host.Report(diag.FromError(err).At(host.Pos(), string(host.Module().Addr))[0])
		return
	}
	call.Into(host)
}

func damaged(err error) error {
	return diag.Errorf(diag.Pos{}, "the module's generated package cannot be used: %v", err).Mend(regenerate)
}

// embedded finds packages in a bundle, and has the run unpack them.
type embedded struct {
	bundle *modules.Bundle
	top    string
	host   golang.Host
}

func (e embedded) Locate(call modules.Call) (modules.Package, error) {
	pkg, onDisk, err := e.bundle.Locate(e.top, call)
	if err != nil {
		return pkg, damaged(err)
	}
	c := e.host.Config()
	c.Copies = append(c.Copies, onDisk)
	return pkg, nil
}

// localPath spells a directory of the Go module from the working directory, which stands in for its root if there is no go.mod.
func localPath(workingDir, dir string) (string, error) {
	start, err := filepath.Abs(workingDir)
	if err != nil {
		return "", err
	}
	target := filepath.Join(cmp.Or(modules.GoRoot(start), start), dir)
	if _, err := os.Stat(target); err != nil {
		return "", diag.Errorf(diag.Pos{}, "the module's directory %s is missing", target).
			Mend("A local module is read from disk. Run the program inside its Go module, or generate the package again if the directory has moved.")
	}
	path, err := filepath.Rel(start, target)
	return filepath.ToSlash(path), err
}
