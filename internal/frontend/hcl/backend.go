package hcl

import (
	"fmt"
	"io/fs"
	"maps"
	"net/url"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/corbel-iac/corbel/internal/backendblock"
	"github.com/corbel-iac/corbel/internal/diag"
)

// BackendReader is a Host that only reads a configuration, and so takes its backend block in place of matching it.
type BackendReader interface {
	Backend(kind string, settings map[string]cty.Value, pos diag.Pos)
}

// backend makes sure that the program keeps its state where the configuration does. Anywhere else it would make every object again.
func (m *module) backend(b *block) {
	if b.kind == "" {
		if _, reads := m.host.(BackendReader); !reads {
			m.later(func(scope) { m.checkStateBeside() })
		}
		return
	}
	settings, ok := m.staticSettings(b.rest)
	if !ok {
		return
	}
	if reader, ok := m.host.(BackendReader); ok {
		reader.Backend(b.labels[0], settings, b.pos)
		return
	}
	wanted, err := backendblock.Read(b.labels[0], settings)
	if err != nil {
		m.errorf(b.pos, "Move the state to one of those with OpenTofu's init -migrate-state.", "%v", err)
		return
	}
	for _, setting := range wanted.Unsupported {
		m.report(wanted.Refusal(setting, posOfSetting(b, setting)))
	}
	if wanted.Package == "local" {
		m.locateFiles(wanted)
	}
	m.later(func(scope) {
		if difference := m.compareBackend(wanted); difference != "" {
			m.errorf(b.pos, storeState(wanted), "the program does not keep its state where this backend block says: %s", difference)
		}
	})
}

// posOfSetting follows a dotted path as far as the block spells it out.
func posOfSetting(b *block, setting string) diag.Pos {
	name, rest, _ := strings.Cut(setting, ".")
	for _, argument := range b.rest.arguments {
		if argument.Name != name {
			continue
		}
		if member := members(argument)[rest]; member != nil {
			return posOf(member.Range())
		}
		return posOf(argument.Range)
	}
	if nested := b.rest.all(name); nested != nil {
		return posOfSetting(nested[0], rest)
	}
	return b.pos
}

func (m *module) staticSettings(c content) (map[string]cty.Value, bool) {
	settings := map[string]cty.Value{}
	for _, argument := range c.arguments {
		value, ok := m.static(argument.Expr)
		if settings[argument.Name] = value; !ok {
			return nil, false
		}
	}
	for _, b := range c.blocks {
		nested, ok := m.staticSettings(b.rest)
		if settings[b.kind] = cty.ObjectVal(nested); !ok {
			return nil, false
		}
	}
	return settings, true
}

// The local backend's places, unless it is told others.
var usualFiles = map[string]string{"Path": "terraform.tfstate", "WorkspaceDir": "terraform.tfstate.d"}

// locateFiles makes the local backend's paths start in the working directory. For OpenTofu that was the included one.
func (m *module) locateFiles(local backendblock.Settings) {
	for field, usual := range usualFiles {
		written, set := local.Fields[field].(string)
		if _, err := fs.Stat(m.files, usual); !set && err == nil {
			written, set = usual, true
		}
		if set && !filepath.IsAbs(written) {
			local.Fields[field] = path.Join(m.dir.spelled(), filepath.ToSlash(written))
		}
	}
}

// checkStateBeside stops a run that would pass over the local state of the included directory.
func (m *module) checkStateBeside() {
	local := backendblock.Settings{Package: "local", Fields: map[string]any{}}
	if m.locateFiles(local); m.config.Backend == nil && m.compareBackend(local) != "" {
		m.errorf(m.host.Pos(), storeState(local)+"\nOr include \".\", and run with --chdir.",
			"the directory %s holds a state, which the program would not use", m.dir.spelled())
	}
}

// refuseRoot stops a root configuration from being included in a Go module. Its objects would
// have other addresses there, and its state and its keys would be passed over.
func (m *module) refuseRoot() {
	const mend = "Include the directory in the root scope. To make a module of it, remove %s, once the program's state has its objects and infra.Moved gives them their new addresses."
	for _, kind := range []string{"backend", "cloud", "encryption"} {
		for _, b := range m.setting(kind) {
			m.errorf(b.pos, fmt.Sprintf(mend, "the block"), "this %s block would have no effect, since its directory is included in %s", kind, m.Addr)
		}
	}
	m.later(func(scope) {
		local := backendblock.Settings{Package: "local", Fields: map[string]any{}}
		if m.locateFiles(local); len(local.Fields) > 0 && m.compareBackend(local) != "" {
			m.errorf(m.source.Pos, fmt.Sprintf(mend, "that state"), "the directory %s holds a state, but is included in %s", m.dir.spelled(), m.Addr)
		}
	})
}

// compareBackend says how the program's backend differs. A block may leave settings out, for init to be given.
func (m *module) compareBackend(wanted backendblock.Settings) string {
	own := backendblock.Settings{Package: "local"}
	if m.config.Backend != nil {
		kind, arguments := m.config.Backend.Block()
		settings := make(map[string]cty.Value, len(arguments))
		for _, argument := range arguments {
			settings[argument.Name] = argument.Value
		}
		own, _ = backendblock.Read(kind, settings) // They are the backend's own.
	}
	if own.Package != wanted.Package {
		return "it uses the " + own.Package + " backend"
	}
	for _, field := range slices.Sorted(maps.Keys(wanted.Fields)) {
		if m.canonical(field, own.Fields[field]) != m.canonical(field, wanted.Fields[field]) {
			return "its " + field + " is another"
		}
	}
	given := connectionOptions(own)
	for _, option := range slices.Sorted(maps.Keys(connectionOptions(wanted))) {
		if given.Get(option) != connectionOptions(wanted).Get(option) {
			return "the " + option + " in its URL is another"
		}
	}
	return ""
}

// connectionOptions returns what a database's URL says besides its address and its passwords, such as the user and sslmode.
func connectionOptions(s backendblock.Settings) url.Values {
	written, _ := s.Fields["URL"].(string)
	u, err := url.Parse(written)
	if err != nil {
		return nil
	}
	options := u.Query()
	if u.User.Username() != "" {
		options.Set("user", u.User.Username())
	}
	options.Del("password")
	options.Del("sslpassword")
	return options
}

// canonical drops the differences in a field's spelling that do not count.
func (m *module) canonical(field string, value any) any {
	written, _ := value.(string)
	if usual, ok := usualFiles[field]; ok {
		if written == "" {
			written = usual
		}
		return Dir{Path: filepath.ToSlash(written)}.place(m.workingDir)
	}
	switch u, err := url.Parse(written); {
	case field == "URL" && err == nil:
		return u.Host + u.Path
	case field == "Endpoint" && err == nil:
		return u.Scheme + "://" + u.Host + strings.TrimSuffix(strings.TrimSuffix(u.Path, "/"), "/storage/v1")
	case field == "Prefix":
		return strings.Trim(written, "/")
	default:
		return value
	}
}

// storeState spells the Go that matches. A database's URL stays out of it, since it may hold a password.
func storeState(s backendblock.Settings) string {
	var fields []string
	for _, name := range slices.Sorted(maps.Keys(s.Fields)) {
		if name == "URL" {
			fields = append(fields, `URL: os.Getenv("PG_CONN_STR")`)
		} else {
			fields = append(fields, fmt.Sprintf("%s: %#v", name, s.Fields[name]))
		}
	}
	return fmt.Sprintf("Import %q, and call:\ninfra.StoreState(s, %s.New(%[2]s.Config{%s}))", backendblock.Parent+s.Package, s.Package, strings.Join(fields, ", "))
}
