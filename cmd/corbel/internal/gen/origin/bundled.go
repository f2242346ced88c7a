package origin

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/corbel-iac/corbel/cmd/corbel/internal/gen"
	"github.com/corbel-iac/corbel/internal/addrs"
	"github.com/corbel-iac/corbel/internal/provider/bundled"
	"github.com/corbel-iac/corbel/internal/provider/plugin"
)

// Bundled builds the Go package in dir and asks the provider that it registers.
// Where it registers several, source picks one.
func Bundled(ctx context.Context, dir, source string) (gen.Bindings, error) {
	importPath, err := importPathOf(ctx, dir)
	if err != nil {
		return gen.Bindings{}, err
	}
	scratch, err := os.MkdirTemp("", "corbel-gen-")
	if err != nil {
		return gen.Bindings{}, err
	}
	defer os.RemoveAll(scratch)
	program, err := buildHost(ctx, dir, importPath, scratch)
	if err != nil {
		return gen.Bindings{}, err
	}
	registered, err := bundled.List(ctx, program)
	if err != nil {
		return gen.Bindings{}, err
	}
	chosen, err := choose(registered, importPath, source)
	if err != nil {
		return gen.Bindings{}, err
	}
	schema, err := plugin.LoadSchema(ctx,
		plugin.Executable{Source: chosen.Source, Path: program, Bundled: true}, plugin.Options{Descriptions: true})
	return gen.Bindings{Source: chosen.Source, Version: chosen.Version, Implementation: importPath, Schema: schema}, err
}

func importPathOf(ctx context.Context, dir string) (string, error) {
	if info, err := os.Stat(dir); err != nil || !info.IsDir() {
		return "", fmt.Errorf("%s is not a directory: name the one that holds the provider's Go package", dir)
	}
	listed, err := runGo(ctx, dir, "list", "-find", "-f", "{{.Name}} {{.ImportPath}}", ".")
	if err != nil {
		return "", err
	}
	name, importPath, _ := strings.Cut(listed, " ")
	if name == "main" {
		return "", fmt.Errorf("%s is package main, which bindings cannot import: move the provider into a package of its own", dir)
	}
	return importPath, nil
}

// buildHost links the package into a program that does nothing else. An overlay puts that
// program below the package, where it may import even an internal one, and writes nothing there.
func buildHost(ctx context.Context, dir, importPath, scratch string) (string, error) {
	const hostDir = "corbel-gen-host"
	main, overlay := filepath.Join(scratch, "main.go"), filepath.Join(scratch, "overlay.json")
	replacements, err := json.Marshal(struct{ Replace map[string]string }{
		map[string]string{filepath.Join(hostDir, "main.go"): main},
	})
	if err := errors.Join(err,
		os.WriteFile(main, fmt.Appendf(nil, "package main\n\nimport _ %q\n\nfunc main() {}\n", importPath), 0o600),
		os.WriteFile(overlay, replacements, 0o600),
	); err != nil {
		return "", err
	}
	program := filepath.Join(scratch, "host.exe")
	_, err = runGo(ctx, dir, "build", "-buildvcs=false", "-ldflags=-s -w", "-overlay", overlay, "-o", program, "./"+hostDir)
	return program, err
}

func runGo(ctx context.Context, dir string, args ...string) (string, error) {
	var stderr strings.Builder
	cmd := exec.CommandContext(ctx, "go", args...)
	cmd.Dir, cmd.Stderr = dir, &stderr
	// The program runs here, whatever the user builds for.
	cmd.Env = append(cmd.Environ(), "GOOS=", "GOARCH=")
	output, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("go %s in %s: %w\n%s", args[0], dir, err, strings.TrimSpace(stderr.String()))
	}
	return strings.TrimSpace(string(output)), nil
}

// choose prefers what the package registers itself to what its imports do.
func choose(registered []bundled.Provider, importPath, source string) (bundled.Provider, error) {
	if len(registered) == 0 {
		return bundled.Provider{}, fmt.Errorf("%s registers no provider: call bundle.Register in an init function there", importPath)
	}
	wanted := func(p bundled.Provider) bool { return p.Package == importPath || len(registered) == 1 }
	if source != "" {
		parsed, err := addrs.ParseSource(source)
		if err != nil {
			return bundled.Provider{}, err
		}
		wanted = func(p bundled.Provider) bool { return p.Source.Matches(parsed) }
	}
	if at := slices.IndexFunc(registered, wanted); at >= 0 && !slices.ContainsFunc(registered[at+1:], wanted) {
		return registered[at], nil
	}
	var sources []string
	for _, p := range registered {
		sources = append(sources, p.Source.String())
	}
	return bundled.Provider{}, fmt.Errorf("%s registers %s: choose with --provider", importPath, strings.Join(sources, " and "))
}
