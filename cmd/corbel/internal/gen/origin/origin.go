// Package origin finds the provider or the module that an argument of corbel gen names, and reads it.
package origin

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/corbel-iac/corbel/cmd/corbel/internal/gen"
	"github.com/corbel-iac/corbel/internal/addrs"
	"github.com/corbel-iac/corbel/internal/provider/builtin"
	"github.com/corbel-iac/corbel/internal/provider/install"
	"github.com/corbel-iac/corbel/internal/provider/install/constraint"
	"github.com/corbel-iac/corbel/internal/provider/install/lockfile"
	"github.com/corbel-iac/corbel/internal/provider/plugin"
)

// IsPackage tells the directory of a Go package from a provider's source.
func IsPackage(argument string) bool {
	return strings.HasPrefix(argument, ".") || filepath.IsAbs(argument)
}

// Published installs the provider that SOURCE[@VERSION] names. VERSION is a version, a
// constraint or "latest". Without it, the lock file's version is taken if there is one.
func Published(ctx context.Context, argument string, options install.Options) (gen.Bindings, error) {
	text, wanted, versioned := strings.Cut(argument, "@")
	source, err := addrs.ParseSource(text)
	if err != nil {
		return gen.Bindings{}, fmt.Errorf("%w; for a provider in your own module, name its directory, such as ./provider", err)
	}
	if source == addrs.BuiltIn && versioned {
		return gen.Bindings{}, fmt.Errorf("%s is built in, and has no versions", source)
	}

	bindings := gen.Bindings{Source: source}
	switch asConstraint, isVersion := asVersion(wanted); {
	case !versioned:
		wanted, err = lockedVersion(source, options.Dir)
	case wanted == "latest":
		wanted = ""
	case wanted == "":
		err = fmt.Errorf("%s lacks its version: write one such as @5.1.0, or @latest", argument)
	case isVersion:
		wanted = asConstraint
	default:
		bindings.Constraint = wanted
	}
	if err != nil {
		return gen.Bindings{}, err
	}
	return published(ctx, bindings, wanted, options)
}

// asVersion turns a short version into a constraint for the newest that starts so, as with go get. It leaves other text as it is.
func asVersion(text string) (wanted string, isVersion bool) {
	wanted = strings.TrimPrefix(text, "v")
	if _, err := constraint.ParseVersion(wanted); err != nil {
		return text, false
	}
	if strings.Count(wanted, ".") < 2 {
		wanted = "~> " + wanted + ".0"
	}
	return wanted, true
}

// published gives the bindings the newest version that is wanted, and its schema.
func published(ctx context.Context, bindings gen.Bindings, wanted string, options install.Options) (gen.Bindings, error) {
	if bindings.Source == addrs.BuiltIn {
		bindings.Schema = builtin.Provider{}.Schema()
		return bindings, nil
	}
	found, err := install.Newest(ctx, bindings.Source, wanted, options)
	if err != nil {
		return gen.Bindings{}, err
	}
	cache, _ := install.CacheDir(options) // without one, the schema is only read more slowly
	bindings.Version = found.Version
	bindings.Schema, err = plugin.LoadSchema(ctx,
		plugin.Executable{Source: found.Source, Path: found.Executable, Hash: found.Hash},
		plugin.Options{Env: neutralEnviron(), CacheDir: cache, Descriptions: true})
	return bindings, err
}

// lockedVersion returns the version in dir's lock file, or else none.
func lockedVersion(source addrs.Source, dir string) (string, error) {
	locks, err := lockfile.Read(filepath.Join(dir, install.LockFileName))
	for _, host := range []string{source.Host, addrs.OpenTofuHost, addrs.TerraformHost} {
		candidate := addrs.Source{Host: host, Namespace: source.Namespace, Type: source.Type}
		if entry, ok := locks[candidate]; ok && (source.Host == "" || source == candidate) {
			return entry.Version.String(), nil
		}
	}
	return "", err
}

// neutralEnviron holds only what a process needs to start. Some providers call a required
// argument optional while its variable is set, and bindings must not depend on who made them.
func neutralEnviron() []string {
	needed := []string{"PATH", "HOME", "USERPROFILE", "SYSTEMROOT", "TMPDIR", "TEMP", "TMP", "LD_LIBRARY_PATH", "TF_LOG", "TF_LOG_PATH"}
	return slices.DeleteFunc(os.Environ(), func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		return !slices.Contains(needed, strings.ToUpper(name))
	})
}
