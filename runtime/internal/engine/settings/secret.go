package settings

import (
	"encoding/json"
	"regexp"
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/corbel-iac/corbel/runtime/internal/state"
)

// Many providers, AWS and Kubernetes among them, flag no setting as sensitive, so names and texts count too.
// These rules are wider than those of the export: a setting that is left out in error is only less well guarded.
var (
	secretName = regexp.MustCompile(`(?i)secret|token|passw|passphrase|jwt|credential|authorization|connection_string|` +
		`(^|[_-])(key|apikey|keys|pass|pwd|pat|dsn|auth|env|headers?|parameters|client_certificate)(_pem|_data|_base64)?$`)
	// harmlessName is a setting that says where a credential is to be found, or an endpoint named after a service.
	harmlessName = regexp.MustCompile(`_(files?|paths?|name|endpoint|url)$|^secretsmanager$`)
	secretText   = regexp.MustCompile(`(?i)://[^/@\s]+@|PRIVATE KEY-----|(secret|token|password|key|sig)"?[=:]|^--?[\w-]*(secret|token|password)`)
	// accountName goes with a password, and may be issued with it.
	accountName = regexp.MustCompile(`^(user|username|user_name|client_id)$`)
)

// filter turns a setting into the values of encoding/json, without its secrets.
type filter struct{ withheld bool }

func (f *filter) keep(name string, marked cty.Value) any {
	value, marks := marked.Unmark()
	t := value.Type()
	switch {
	case value.IsNull():
		return nil
	case len(marks) > 0, t == cty.String && secretText.MatchString(value.AsString()):
		f.withheld = true
		return nil
	case t == cty.Bool:
		return value.True()
	case t == cty.Number:
		return json.Number(value.AsBigFloat().Text('g', -1))
	case t == cty.String && value.AsString() == "":
		return ""
	case t != cty.String && value.LengthInt() == 0:
		return f.elements(name, value)
	case secretName.MatchString(name) && !harmlessName.MatchString(name):
		f.withheld = true
		return nil
	case t == cty.String:
		return value.AsString()
	default:
		return f.elements(name, value)
	}
}

func (f *filter) elements(name string, value cty.Value) any {
	if t := value.Type(); t.IsObjectType() || t.IsMapType() {
		members := map[string]any{}
		for key, member := range value.AsValueMap() {
			if kept := f.keep(key, member); kept != nil {
				members[key] = kept
			}
		}
		return members
	}
	elements := []any{}
	for _, element := range value.AsValueSlice() {
		var own filter
		elements = append(elements, own.keep(name, element))
		if f.withheld = f.withheld || own.withheld; own.withheld && element.Type() == cty.String {
			// Among a command's arguments, the secret may be the next one.
			return nil
		}
	}
	return elements
}

// Renew returns the planned settings with the credentials of fresh ones. Neither has marks.
func Renew(s state.Settings, planned, fresh cty.Value) cty.Value {
	members, secrets := planned.AsValueMap(), Secrets(s)
	for name, member := range fresh.AsValueMap() {
		if member.IsWhollyKnown() && (slices.Contains(secrets, name) || accountName.MatchString(name)) {
			members[name] = member
		}
	}
	return cty.ObjectVal(members)
}
