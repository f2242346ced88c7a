package export

import (
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/corbel-iac/corbel/internal/export/syntax"
)

// environmentNote says what the export was made for. It comes after all else, which finds the secrets.
func (w *writer) environmentNote() string {
	environment := w.config.Environment
	if !environment.UsesWorkspace && len(environment.Settings) == 0 {
		return ""
	}
	note := "This export was made for the workspace " + syntax.Quote(environment.Workspace) + "."
	var settings syntax.Page
	for _, setting := range environment.Settings {
		if w.isPartOfSecret(setting.Value) {
			settings.Attribute(setting.Name, syntax.Raw("(withheld, since it is part of a secret)"))
		} else {
			settings.Attribute(setting.Name, syntax.Value(setting.Value))
		}
	}
	if len(environment.Settings) > 0 {
		note += "\nThese settings are built into it. To change one, export again.\n\n" + settings.String()
	}
	return strings.ReplaceAll("# "+strings.ReplaceAll(note, "\n", "\n# "), "# \n", "#\n")
}

// isPartOfSecret finds a setting that is used where a variable should be.
func (w *writer) isPartOfSecret(setting cty.Value) bool {
	var secrets []string
	for _, secret := range w.result.Secrets {
		secrets = append(secrets, textsIn(secret)...)
	}
	all := strings.Join(secrets, "\x00")
	return slices.ContainsFunc(textsIn(setting), func(text string) bool { return strings.Contains(all, text) })
}

func textsIn(value cty.Value) (texts []string) {
	for _, part := range cty.DeepValues(value) {
		if part.Type() == cty.String && !part.IsNull() && part.AsString() != "" {
			texts = append(texts, part.AsString())
		}
	}
	return texts
}

const guardName = "corbel_workspace_guard"

// workspaceGuard keeps OpenTofu from planning one workspace's resources on another's state. No state holds a null output.
func (w *writer) workspaceGuard() string {
	if !w.config.Environment.UsesWorkspace || w.includesGuard {
		return ""
	}
	workspace := w.config.Environment.Workspace
	var page syntax.Page
	page.Block("output", []string{guardName}, func() {
		page.Attribute("value", syntax.Raw("null"))
		page.Block("precondition", nil, func() {
			page.Attribute("condition", syntax.Raw("terraform.workspace == "+syntax.Quote(workspace)))
			page.Attribute("error_message", syntax.String("This export is for the workspace "+workspace+". Select it, or export again."))
		})
	})
	return page.String()
}
