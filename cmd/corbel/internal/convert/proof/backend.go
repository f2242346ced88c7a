package proof

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"
	ctyjson "github.com/zclconf/go-cty/cty/json"

	"github.com/corbel-iac/corbel/internal/backendblock"
	"github.com/corbel-iac/corbel/internal/diag"
	"github.com/corbel-iac/corbel/internal/program"
)

type backendBlock struct {
	kind     string
	settings map[string]cty.Value
	pos      diag.Pos
}

// Backend is where a configuration keeps its state. The paths of the local one are absolute, and always set.
type Backend struct {
	backendblock.Settings
	Pos diag.Pos
	// Vacant tells that it is the local one, with no settings and no state yet. A program may then use its own directory.
	Vacant bool
}

// localPlaces holds the local backend's fields, and what they are unless they are set.
var localPlaces = map[string]string{"Path": "terraform.tfstate", "WorkspaceDir": "terraform.tfstate.d"}

func (o Origin) backend(block backendBlock) (Backend, error) {
	kind := cmp.Or(block.kind, "local")
	settings := o.initialized(block.kind)
	for name, value := range block.settings {
		if _, overridden := settings[name]; !overridden {
			settings[name] = value
		}
	}
	for name, value := range o.BackendConfig {
		settings[name] = cty.StringVal(value)
	}
	read, err := backendblock.Read(kind, settings)
	if err != nil {
		return Backend{}, diag.Errorf(block.pos, "%v", err).Mend("Move the state to one of those with OpenTofu's init -migrate-state.")
	}
	var refusals diag.List
	for _, setting := range read.Unsupported {
		if !read.IsCredential(setting) {
			refusals = append(refusals, read.Refusal(setting, block.pos))
		}
	}
	if refusals != nil {
		return Backend{}, refusals
	}
	b := Backend{Settings: read, Pos: block.pos, Vacant: kind == "local" && len(read.Fields) == 0}
	if kind == "local" {
		locate(b.Settings, o.Source)
		for _, place := range b.Fields {
			_, err := os.Stat(place.(string))
			b.Vacant = b.Vacant && err != nil
		}
	}
	return b, nil
}

// initialized returns the settings that the last init gave a backend of the kind, those of -backend-config among them.
func (o Origin) initialized(kind string) map[string]cty.Value {
	var record struct {
		Backend struct {
			Type   string
			Config map[string]ctyjson.SimpleJSONValue
		}
	}
	settings := map[string]cty.Value{}
	content, err := os.ReadFile(filepath.Join(o.Source, ".terraform", "terraform.tfstate"))
	if err == nil && json.Unmarshal(content, &record) == nil && record.Backend.Type == kind {
		for name, value := range record.Backend.Config {
			if !value.IsNull() {
				settings[name] = value.Value
			}
		}
	}
	return settings
}

func locate(local backendblock.Settings, dir string) {
	for field, usual := range localPlaces {
		place, _ := local.Fields[field].(string)
		if place = cmp.Or(place, usual); !filepath.IsAbs(place) {
			place = filepath.Join(dir, place)
		}
		local.Fields[field] = filepath.Clean(place)
	}
}

func (c *comparison) backend(wanted Backend) {
	own := settingsOf(c.converted.Backend)
	if wanted.Vacant && c.converted.Backend == nil {
		return
	}
	if own.Package == "local" {
		locate(own, c.converted.Environment.Dir)
	}
	c.at("backend", wanted.Pos, diag.Pos{})
	c.settings(wanted.Settings, own)
}

func settingsOf(backend program.Backend) backendblock.Settings {
	kind, settings := "local", map[string]cty.Value{}
	if backend != nil {
		var arguments []program.BackendArgument
		kind, arguments = backend.Block()
		for _, argument := range arguments {
			settings[argument.Name] = argument.Value
		}
	}
	own, _ := backendblock.Read(kind, settings) // They are the backend's own.
	return own
}

func (c *comparison) settings(wanted, own backendblock.Settings) {
	if c.texts("kind", wanted.Package, own.Package); wanted.Package != own.Package {
		return
	}
	for _, field := range union(wanted.Fields, own.Fields) {
		c.texts(field, settingText(wanted, field), settingText(own, field))
	}
}

func settingText(s backendblock.Settings, field string) string {
	switch value := s.Fields[field]; {
	case field == "Encrypt" && s.Fields["KMSKeyID"] != nil:
		return "true"
	case value == nil:
		return ""
	case field == "URL":
		public, _ := PublicURL(value.(string))
		return public
	default:
		return fmt.Sprint(value)
	}
}

// PublicURL returns a database's address without its passwords, and reports whether it had any. Text that is no URL gives "".
func PublicURL(address string) (public string, hadSecret bool) {
	u, err := url.Parse(address)
	if err != nil || !strings.HasPrefix(u.Scheme, "postgres") || u.Opaque != "" || u.Fragment != "" || strings.Contains(u.Path, "@") {
		return "", true
	}
	options := u.Query()
	_, hadSecret = u.User.Password()
	if hadSecret = hadSecret || options.Has("password") || options.Has("sslpassword"); u.User != nil {
		u.User = url.User(u.User.Username())
	}
	options.Del("password")
	options.Del("sslpassword")
	u.RawQuery = strings.ReplaceAll(options.Encode(), "+", "%20")
	return u.String(), hadSecret
}

// union lists the keys of both maps, in order.
func union[A, B any](a map[string]A, b map[string]B) []string {
	return slices.Compact(slices.Sorted(slices.Values(slices.AppendSeq(slices.Collect(maps.Keys(a)), maps.Keys(b)))))
}
