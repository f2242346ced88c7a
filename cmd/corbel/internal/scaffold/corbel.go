package scaffold

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"runtime/debug"

	"golang.org/x/mod/modfile"
	"golang.org/x/mod/module"
	"golang.org/x/mod/sumdb/dirhash"
)

const corbelModule = "github.com/corbel-iac/corbel"

// Corbel is the copy of the library that a new module uses.
type Corbel struct {
	// Dir holds its source.
	Dir string
	// Release is set, with its Sum, if the go command downloaded it. Otherwise Dir is a checkout.
	Release module.Version
	Sum     string
}

// Checkout is the copy in dir.
func Checkout(dir string) (Corbel, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return Corbel{}, err
	}
	if !holdsCorbel(dir) {
		return Corbel{}, fmt.Errorf("%s is not a checkout of Corbel: name the directory that holds its go.mod", dir)
	}
	return Corbel{Dir: dir}, nil
}

// Own is the copy that this program was built from.
func Own(ctx context.Context) (Corbel, error) {
	_, thisFile, _, _ := runtime.Caller(0)
	var built debug.Module
	if info, ok := debug.ReadBuildInfo(); ok {
		built = info.Main
	}
	return locate(ctx, filepath.Join(thisFile, "..", "..", "..", "..", ".."), built)
}

// locate cannot rely on builtIn: the source may have moved, or -trimpath may have hidden it.
func locate(ctx context.Context, builtIn string, built debug.Module) (Corbel, error) {
	if built.Replace != nil {
		built = *built.Replace
	}
	present := filepath.IsAbs(builtIn) && holdsCorbel(builtIn)
	switch release := (module.Version{Path: built.Path, Version: built.Version}); {
	case built.Sum != "" && present:
		return Corbel{builtIn, release, built.Sum}, nil
	case built.Sum != "":
		dir, err := download(ctx, release)
		return Corbel{dir, release, built.Sum}, err
	case present:
		return Corbel{Dir: builtIn}, nil
	}
	return Corbel{}, errors.New("the checkout that corbel was built from cannot be found: name it with --checkout DIR")
}

func holdsCorbel(dir string) bool {
	content, err := os.ReadFile(filepath.Join(dir, "go.mod"))
	return err == nil && modfile.ModulePath(content) == corbelModule
}

func download(ctx context.Context, release module.Version) (string, error) {
	cmd := exec.CommandContext(ctx, "go", "mod", "download", "-json", release.String())
	cmd.Dir = os.TempDir() // away from the user's modules, whose go.sum it would change
	output, err := cmd.Output()
	var result struct{ Dir, Error string }
	if json.Unmarshal(output, &result) == nil && result.Error != "" {
		err = errors.New(result.Error)
	}
	if err != nil {
		return "", fmt.Errorf("fetching Corbel's source: %w\n  Use the Go settings that installed corbel, or name a checkout with --checkout DIR", err)
	}
	return result.Dir, nil
}

// moduleFiles returns go.mod and go.sum. They list all that Corbel requires, so that any of its
// packages can be imported at once. The go command downloads only what is imported.
func (c Corbel) moduleFiles(modulePath string) ([]file, error) {
	path := filepath.Join(c.Dir, "go.mod")
	theirs, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	parsed, err := modfile.Parse(path, theirs, nil)
	if err != nil {
		return nil, err
	}
	mod, err := c.goMod(modulePath, parsed)
	if err != nil {
		return nil, err
	}
	sums, err := os.ReadFile(filepath.Join(c.Dir, "go.sum"))
	if err == nil && c.Sum != "" {
		sums, err = c.withOwnSums(sums, theirs)
	}
	return []file{{"go.mod", mod}, {"go.sum", sums}}, err
}

func (c Corbel) goMod(modulePath string, theirs *modfile.File) ([]byte, error) {
	version := "v0.0.0"
	if c.Release.Path == corbelModule {
		version = c.Release.Version
	}
	text := fmt.Appendf(nil, "module %s\n\ngo %s\n\ntool %s/cmd/corbel\n\nrequire %[3]s %s\n\n",
		modfile.AutoQuote(modulePath), theirs.Go.Version, corbelModule, version)
	switch c.Release.Path {
	case corbelModule:
	case "":
		text = fmt.Appendf(text, "replace %s => %s\n\n", corbelModule, modfile.AutoQuote(c.Dir))
	default:
		text = fmt.Appendf(text, "replace %s => %s %s\n\n", corbelModule, c.Release.Path, c.Release.Version)
	}
	text = append(text, "require (\n"...)
	for _, required := range theirs.Require {
		text = fmt.Appendf(text, "%s %s // indirect\n", required.Mod.Path, required.Mod.Version)
	}
	ours, err := modfile.Parse("go.mod", append(text, ")\n"...), nil)
	if err != nil {
		return nil, err
	}
	ours.SortBlocks()
	return ours.Format()
}

// withOwnSums spares the go command the public checksum database, which knows no private repository.
func (c Corbel) withOwnSums(sums, goMod []byte) ([]byte, error) {
	modSum, err := dirhash.Hash1([]string{"go.mod"}, func(string) (io.ReadCloser, error) {
		return io.NopCloser(bytes.NewReader(goMod)), nil
	})
	own := fmt.Appendf(nil, "%s %s %s\n%[1]s %[2]s/go.mod %[4]s\n", c.Release.Path, c.Release.Version, c.Sum, modSum)
	return append(own, sums...), err
}
