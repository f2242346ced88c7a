package encryption

import (
	"os"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/hashicorp/hcl/v2/json"
	"github.com/zclconf/go-cty/cty"

	"github.com/corbel-iac/corbel/internal/diag"
)

// Variable is the environment variable that holds the inside of an encryption block.
const Variable = "TF_ENCRYPTION"

// WithEnvironment lays the variable over c. Its arguments can call the functions that the context has.
func (c Config) WithEnvironment(functions func() *hcl.EvalContext) (Config, error) {
	text := os.Getenv(Variable)
	if strings.TrimSpace(text) == "" {
		return c, nil
	}
	file, invalid := parse(text)
	if invalid.HasErrors() {
		return Config{}, discreet(invalid[:1])
	}
	top, problems := Read(file.Body, func(e hcl.Expression) (cty.Value, diag.List) {
		if len(e.Variables()) > 0 {
			return cty.NilVal, diag.List{diag.Errorf(posOf(e.Range()), "this argument cannot refer to anything").
				Mend("Write the value itself, and put text between double quotes that the shell leaves in place.")}
		}
		value, invalid := e.Value(functions())
		return value, discreet(invalid)
	})
	return c.Merge(top), problems.Err()
}

func parse(text string) (*hcl.File, hcl.Diagnostics) {
	if strings.HasPrefix(strings.TrimSpace(text), "{") {
		return json.Parse([]byte(text), Variable)
	}
	return hclsyntax.ParseConfig([]byte(text), Variable, hcl.InitialPos)
}
