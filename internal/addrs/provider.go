package addrs

import (
	"fmt"
	"slices"
	"strings"

	tfaddr "github.com/hashicorp/terraform-registry-address"
	svchost "github.com/hashicorp/terraform-svchost"
)

// The hosts of the two public provider registries, which serve the same providers.
const (
	OpenTofuHost  = "registry.opentofu.org"
	TerraformHost = "registry.terraform.io"
)

// Source names a provider. An empty Host stands for either public registry.
type Source struct {
	Host      string
	Namespace string
	Type      string
}

// BuiltIn is the provider of terraform_data and terraform_remote_state, which has no binary.
var BuiltIn = Source{Host: "terraform.io", Namespace: "builtin", Type: "terraform"}

// ParseSource reads NAMESPACE/TYPE or HOST/NAMESPACE/TYPE.
func ParseSource(text string) (Source, error) {
	slashes := strings.Count(text, "/")
	parsed, err := tfaddr.ParseProviderSource(text)
	if err != nil || slashes == 0 {
		return Source{}, fmt.Errorf("%q is not a provider source such as hashicorp/aws or HOST/NAMESPACE/TYPE", text)
	}
	source := Source{Namespace: parsed.Namespace, Type: parsed.Type}
	if slashes == 2 {
		// The method ForDisplay panics on some names that the parser lets through.
		source.Host = svchost.ForDisplay(parsed.Hostname.String())
		if again, err := svchost.ForComparison(source.Host); err != nil || again != parsed.Hostname {
			return Source{}, fmt.Errorf("the provider source %q does not start with a valid host name", text)
		}
	}
	return source, nil
}

func (s Source) String() string {
	if s.Host == "" {
		return s.Namespace + "/" + s.Type
	}
	return s.Host + "/" + s.Namespace + "/" + s.Type
}

// Public reports whether s belongs to either public registry.
func (s Source) Public() bool {
	return s.Host == "" || s.Host == OpenTofuHost || s.Host == TerraformHost
}

// utilities are the public providers that have no remote side and no credentials.
var utilities = []string{
	"corbel-iac/files", "hashicorp/local", "hashicorp/null", "hashicorp/random", "hashicorp/time", "hashicorp/tls",
}

// Local reports whether s is known to work on this machine alone.
func (s Source) Local() bool {
	return s == BuiltIn || s.Public() && slices.Contains(utilities, s.Namespace+"/"+s.Type)
}

// LocalType is Local for a resource type whose provider is not known.
func LocalType(name string) bool {
	prefix, _, _ := strings.Cut(name, "_")
	return prefix == BuiltIn.Type || slices.ContainsFunc(utilities, func(source string) bool { return strings.HasSuffix(source, "/"+prefix) })
}

// Matches reports whether two sources name one provider. The public registries serve the same ones.
func (s Source) Matches(other Source) bool {
	return s.Namespace == other.Namespace && s.Type == other.Type && (s.Host == other.Host || s.Public() && other.Public())
}

// ProviderConfig addresses one configuration of a provider.
type ProviderConfig struct {
	// Module is the root, except in states written by other tools.
	Module Module
	Source Source
	// Alias ends in a key, as in by_region["east"], for one instance of a provider block with for_each.
	Alias string
}

// Instance returns the address of one instance of a block.
func (c ProviderConfig) Instance(key Key) ProviderConfig {
	c.Alias += key.String()
	return c
}

// Block leaves out the key.
func (c ProviderConfig) Block() ProviderConfig {
	c.Alias, _, _ = strings.Cut(c.Alias, "[")
	return c
}

// Keyed reports whether it is one instance of a block.
func (c ProviderConfig) Keyed() bool { return strings.HasSuffix(c.Alias, "]") }

// String is the short form that people write: "aws" or "aws.tokyo".
func (c ProviderConfig) String() string {
	if c.Alias == "" {
		return c.Source.Type
	}
	return c.Source.Type + "." + c.Alias
}
