// Package cliconfig reads what the CLI configuration of OpenTofu or Terraform
// says about installing providers and modules, and ignores the rest.
package cliconfig

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	svchost "github.com/hashicorp/terraform-svchost"

	"github.com/corbel-iac/corbel/internal/addrs"
)

// Config is all of the user's files and variables together.
type Config struct {
	// Explicit tells that there is a provider_installation block, even an empty one.
	Explicit bool
	Methods  []Method
	// Overrides holds the directory of each provider in dev_overrides.
	Overrides map[addrs.Source]string
	// ImpliedMirrors are the directories that count as mirrors unless Explicit. They may not exist.
	ImpliedMirrors []string
	// Missing is the file that the environment names, if it does not exist.
	Missing string

	tokens map[string]string
	// services is by host and service.
	services map[[2]string]string
}

// The services of a registry.
const (
	Providers = "providers.v1"
	Modules   = "modules.v1"
)

// Token returns the bearer token for a host, or "".
func (c *Config) Token(host string) string { return c.tokens[hostKey(host)] }

// Registry returns the base URL that a host block gives in place of discovery, or "".
func (c *Config) Registry(host, service string) string {
	return c.services[[2]string{hostKey(host), service}]
}

func hostKey(host string) string {
	key, err := svchost.ForComparison(svchost.ForDisplay(strings.ToLower(host)))
	if err != nil {
		return host
	}
	return string(key)
}

// Load reads the files that the environment leads to, and the TF_TOKEN_ variables, which win.
func Load(env map[string]string) (*Config, error) {
	c := &Config{Overrides: map[addrs.Source]string{}, tokens: map[string]string{}, services: map[[2]string]string{}}
	places := placesIn(env)
	c.ImpliedMirrors = places.mirrors
	files := places.files()
	if named := cmp.Or(env["TF_CLI_CONFIG_FILE"], env["TERRAFORM_CONFIG"]); named != "" {
		files = []string{named}
		if _, err := os.Stat(named); errors.Is(err, fs.ErrNotExist) {
			c.Missing, files = named, nil
		}
	}
	for _, file := range files {
		if err := c.read(file); err != nil {
			return nil, err
		}
	}
	hostOf := strings.NewReplacer("__", "-", "_", ".")
	for name, token := range env {
		if host, ok := strings.CutPrefix(name, "TF_TOKEN_"); ok && token != "" {
			c.tokens[hostKey(hostOf.Replace(host))] = strings.TrimSpace(token)
		}
	}
	return c, nil
}

type places struct {
	// Of main and of dirs, the first that exists counts.
	main, dirs, mirrors []string
}

func placesIn(env map[string]string) places {
	under := func(base string, names ...string) (paths []string) {
		for _, name := range names {
			if base != "" {
				paths = append(paths, filepath.Join(base, name))
			}
		}
		return paths
	}
	const local = "terraform.d/plugins"
	if data := env["APPDATA"]; runtime.GOOS == "windows" {
		return places{under(data, "tofu.rc", "terraform.rc"), under(data, "terraform.d"), append([]string{local}, under(data, local)...)}
	}
	home, settings := env["HOME"], env["XDG_CONFIG_HOME"]
	shared := under(env["XDG_DATA_HOME"], "opentofu/plugins", "terraform/plugins")
	if shared == nil {
		shared = under(home, ".local/share/opentofu/plugins", ".local/share/terraform/plugins")
	}
	return places{
		main:    slices.Concat(under(home, ".tofurc", ".terraformrc"), under(settings, "opentofu/tofurc")),
		dirs:    slices.Concat(under(home, ".terraform.d"), under(settings, "opentofu")),
		mirrors: slices.Concat([]string{local}, under(home, "."+local), shared),
	}
}

func (p places) files() (files []string) {
	exists := func(path string) bool {
		_, err := os.Stat(path)
		return err == nil
	}
	if i := slices.IndexFunc(p.main, exists); i >= 0 {
		files = append(files, p.main[i])
	}
	if i := slices.IndexFunc(p.dirs, exists); i >= 0 {
		entries, _ := os.ReadDir(p.dirs[i])
		for _, entry := range entries {
			if strings.HasSuffix(strings.TrimSuffix(entry.Name(), ".json"), ".tfrc") {
				files = append(files, filepath.Join(p.dirs[i], entry.Name()))
			}
		}
	}
	return files
}
