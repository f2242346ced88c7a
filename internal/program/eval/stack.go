package eval

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/corbel-iac/corbel/internal/diag"
	"github.com/corbel-iac/corbel/internal/program"
	"github.com/corbel-iac/corbel/internal/program/expr"
	"github.com/corbel-iac/corbel/internal/suggest"
)

// locating lists the arguments of backends that say where a state is. Others may be credentials.
var locating = []string{"bucket", "storage_account_name", "container_name", "schema_name", "workspace_key_prefix", "prefix", "key", "path", "workspace_dir"}

// missingOutput explains a failure to read a name from outputs, if those are another stack's.
func (ev *evaluation) missingOutput(outputs expr.Expr, name string, f *frame) (diag.Diagnostic, bool) {
	attribute, ok := outputs.(*expr.Attr)
	if !ok || attribute.Name != "outputs" {
		return diag.Diagnostic{}, false
	}
	ref, ok := attribute.X.(*expr.Ref)
	if !ok || ref.Resource.Type != "terraform_remote_state" {
		return diag.Diagnostic{}, false
	}
	value, _ := ev.value(ref, f)
	remote := plainMembers(value)
	place := fmt.Sprintf("the workspace %q of the %s backend", cmp.Or(plainText(remote["workspace"]), program.DefaultWorkspace), plainText(remote["backend"]))
	for _, argument := range locating {
		if text := plainText(plainMembers(remote["config"])[argument]); text != "" {
			place += fmt.Sprintf(", %s %q", argument, text)
		}
	}
	names := slices.Sorted(maps.Keys(plainMembers(remote["outputs"])))
	advice := cmp.Or(suggest.DidYouMean(name, slices.Values(names)), "If the output is new, apply that stack first. One that is null is not stored.")
	return diag.Errorf(diag.Pos{}, "the stack %q has no output %q", ref.Resource.Name, name).
		Mend("It was read from %s.\nIts outputs are: %s.\n%s", place, cmp.Or(strings.Join(names, ", "), "none"), advice), true
}

func isPlain(v cty.Value) bool {
	return v.Type() != cty.NilType && !v.IsMarked() && v.IsKnown() && !v.IsNull()
}

func plainMembers(v cty.Value) map[string]cty.Value {
	if isPlain(v) && v.Type().IsObjectType() {
		return v.AsValueMap()
	}
	return nil
}

func plainText(v cty.Value) string {
	if isPlain(v) && v.Type() == cty.String {
		return v.AsString()
	}
	return ""
}
