package cli_test

import (
	"os"
	"strings"

	"github.com/corbel-iac/corbel/infra"
	"github.com/corbel-iac/corbel/internal/testing/recorder/rec"
	"github.com/corbel-iac/corbel/runtime/backend/local"
)

func init() { programs["encrypted"], programs["reader"] = encrypted, reader }

// keysFrom reads a variable that lists keys. Each is "plain", or the name of a passphrase in $PASS_NAME.
func keysFrom(variable string) (keys []infra.Key) {
	for name := range strings.FieldsSeq(os.Getenv(variable)) {
		if name == "plain" {
			keys = append(keys, infra.Unencrypted())
		} else {
			keys = append(keys, infra.Passphrase(name, os.Getenv("PASS_"+name)))
		}
	}
	return keys
}

func encrypted(s *infra.Scope) {
	release := infra.Setting[string](s, "release", "")
	if dir := os.Getenv("STATES"); dir != "" {
		infra.StoreState(s, local.New(local.Config{Path: dir + "/default.tfstate", WorkspaceDir: dir}))
	}
	if keys := keysFrom("KEYS" + strings.TrimPrefix(s.Workspace(), "default")); keys != nil {
		infra.Encrypt(s, keys[0], keys[1:]...)
	}
	db := infra.Add(s, "db", rec.Object{Name: infra.Str("db"), Value: infra.Str(release), Secret: infra.Str("hush-literal")})
	infra.Add(s, "spare", rec.Object{Name: infra.Str("spare")})
	infra.Export(s, "release", db.Value)
}

func reader(s *infra.Scope) {
	infra.StoreState(s, local.New(local.Config{Path: "reader.tfstate"}))
	var options []infra.StackOption
	if keys := keysFrom("KEYS"); keys != nil {
		options = append(options, infra.DecryptWith(keys[0], keys[1:]...))
	}
	other := infra.RemoteState(s, "other", local.New(local.Config{Path: "../terraform.tfstate"}), options...)
	infra.Export(s, "theirs", infra.StackOutput[infra.String](other, "release"))
}
