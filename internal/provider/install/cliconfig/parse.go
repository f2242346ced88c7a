package cliconfig

import (
	"errors"
	"fmt"
	"net/url"
	"os"
	"slices"
	"strings"

	"github.com/hashicorp/hcl"
	"github.com/hashicorp/hcl/hcl/ast"
	"github.com/hashicorp/hcl/hcl/parser"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/corbel-iac/corbel/internal/addrs"
	"github.com/corbel-iac/corbel/internal/diag"
)

// read takes in one file. These are in HCL 1, whose quoted keys HCL 2 refuses.
func (c *Config) read(path string) (err error) {
	text, err := os.ReadFile(path)
	if err == nil {
		text, _, err = transform.Bytes(unicode.BOMOverride(unicode.UTF8.NewDecoder()), text)
	}
	if err != nil {
		return fmt.Errorf("reading the CLI configuration: %w", err)
	}
	// The parser's own messages quote the file, which holds tokens.
	malformed := diag.Errorf(diag.Pos{File: path}, "the CLI configuration is not valid HCL or JSON").
		Mend("Look for a missing quote, brace or equals sign, and write each backslash in a path twice.")
	defer func() {
		if recover() != nil { // HCL 1 panics on some string literals.
			err = malformed
		}
	}()
	// To HCL a lone CR ends no line, so a comment would swallow the rest of the file.
	file, err := hcl.Parse(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(text)))
	if err != nil {
		if at, ok := errors.AsType[*parser.PosError](err); ok {
			malformed.Pos.Line = at.Pos.Line
		}
		return malformed
	}
	for _, top := range file.Node.(*ast.ObjectList).Items {
		c.Explicit = c.Explicit || nameOf(top) == "provider_installation"
		for _, item := range children(top) {
			if err := c.take(nameOf(top), item); err != nil {
				return diag.Errorf(diag.Pos{File: path, Line: item.Pos().Line}, "%s: %v", nameOf(top), err)
			}
		}
	}
	return nil
}

func nameOf(item *ast.ObjectItem) string { return fmt.Sprint(item.Keys[0].Token.Value()) }

// children treats labels, nested blocks and JSON's lists of blocks alike.
func children(item *ast.ObjectItem) (items []*ast.ObjectItem) {
	if len(item.Keys) > 1 {
		return []*ast.ObjectItem{{Keys: item.Keys[1:], Val: item.Val}}
	}
	bodies := []ast.Node{item.Val}
	if list, ok := item.Val.(*ast.ListType); ok {
		bodies = list.List
	}
	for _, body := range bodies {
		if object, ok := body.(*ast.ObjectType); ok {
			items = append(items, object.List.Items...)
		}
	}
	return items
}

// textAt returns the string that a path of names leads to below item, or "".
func textAt(item *ast.ObjectItem, path ...string) (text string) {
	if len(path) == 0 {
		_ = hcl.DecodeObject(&text, item.Val)
		return text
	}
	for _, child := range children(item) {
		if text == "" && nameOf(child) == path[0] {
			text = textAt(child, path[1:]...)
		}
	}
	return text
}

func (c *Config) take(section string, item *ast.ObjectItem) error {
	name := nameOf(item)
	switch {
	case section == "credentials":
		c.tokens[hostKey(name)] = textAt(item, "token")
	case section == "host":
		for _, service := range []string{Providers, Modules} {
			c.services[[2]string{hostKey(name), service}] = textAt(item, "services", service)
		}
	case section == "provider_installation" && name == "dev_overrides":
		for _, override := range children(item) {
			source, err := addrs.ParseSource(nameOf(override))
			if err != nil {
				return err
			}
			c.Overrides[source] = textAt(override)
		}
	case section == "provider_installation":
		method, err := parseMethod(item)
		if err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
		c.Methods = append(c.Methods, method)
	}
	return nil
}

// methodArguments ends with two of OpenTofu's that have no effect here.
var methodArguments = []string{"path", "url", "include", "exclude", "download_retry_count", "trust_all_hashes"}

func parseMethod(item *ast.ObjectItem) (m Method, err error) {
	var body struct {
		Path    string   `hcl:"path"`
		URL     string   `hcl:"url"`
		Include []string `hcl:"include"`
		Exclude []string `hcl:"exclude"`
	}
	if hcl.DecodeObject(&body, item.Val) != nil {
		return m, errors.New("path and url must be strings, and include and exclude lists of strings")
	}
	m = Method{Kind: Kind(nameOf(item)), Path: body.Path}
	switch m.Kind {
	case Direct, OCIMirror:
	case FilesystemMirror:
		if m.Path == "" {
			return m, errors.New("path is required")
		}
	case NetworkMirror:
		if m.URL, err = url.Parse(body.URL); err != nil || m.URL.Scheme != "https" || m.URL.Host == "" {
			return m, errors.New("url must start with https://")
		}
	default:
		return m, errors.New("no such method: use direct, filesystem_mirror, network_mirror or dev_overrides")
	}
	// A misspelt exclude would send a private provider's name to a public registry.
	for _, argument := range children(item) {
		if name := nameOf(argument); m.Kind != OCIMirror && !slices.Contains(methodArguments, name) {
			return m, fmt.Errorf("there is no argument %q", name)
		}
	}
	if m.include, err = parsePatterns(body.Include); err == nil {
		m.exclude, err = parsePatterns(body.Exclude)
	}
	return m, err
}
