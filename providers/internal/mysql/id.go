package mysql

import (
	"regexp"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/corbel-iac/corbel/providers/internal/mysql/admin"
)

// formatID joins names with @, and puts backticks around those that need them.
func formatID(names ...string) types.String {
	parts := make([]string, len(names))
	for i, name := range names {
		if parts[i] = name; strings.ContainsAny(name, "@`") {
			parts[i] = admin.Quote(name)
		}
	}
	return types.StringValue(strings.Join(parts, "@"))
}

var idPart = regexp.MustCompile("`(?:[^`]|``)+`|[^@`]+")

// parseID undoes formatID. It returns nil for an ID that is malformed.
func parseID(id string) []string {
	parts := idPart.FindAllString(id, -1)
	if strings.Join(parts, "@") != id {
		return nil
	}
	for i, part := range parts {
		parts[i] = admin.Unquote(part)
	}
	return parts
}

func invalidID(problems *diag.Diagnostics, form string) {
	problems.AddError("Invalid import ID", "Write "+form+". Put backticks around a name that holds @ or a backtick, and double that backtick.")
}
