package export

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	ctyjson "github.com/zclconf/go-cty/cty/json"

	"github.com/corbel-iac/corbel/internal/atomicfile"
	"github.com/corbel-iac/corbel/internal/diag"
	"github.com/corbel-iac/corbel/internal/export/syntax"
	"github.com/corbel-iac/corbel/internal/gitignore"
	"github.com/corbel-iac/corbel/internal/program/expr"
	"github.com/corbel-iac/corbel/internal/program/vars"
)

// WriteSecrets writes the secrets as a variable file that only its owner can read.
func (r *Result) WriteSecrets(path string) error {
	text, err := r.secretsText(strings.HasSuffix(path, ".json"))
	if err == nil {
		err = checkSecretsTarget(path)
	}
	var batch atomicfile.Batch
	defer batch.Discard()
	if err == nil {
		err = batch.MakeDir(filepath.Dir(path))
	}
	if err == nil {
		err = batch.Add(path, []byte(text), 0o600)
	}
	if err != nil {
		return fmt.Errorf("cannot write the secrets to %s: %w", path, err)
	}
	gitignore.Cover(path)
	return batch.Commit()
}

func (r *Result) secretsText(asJSON bool) (string, error) {
	if asJSON {
		// The key "//" is a comment, and sorts before every name.
		members := map[string]any{"//": vars.SecretsNotice}
		for name, value := range r.Secrets {
			members[name] = ctyjson.SimpleJSONValue{Value: value}
		}
		text, err := json.MarshalIndent(members, "", "  ")
		return string(text) + "\n", err
	}
	var page syntax.Page
	for _, name := range slices.Sorted(maps.Keys(r.Secrets)) {
		page.Attribute(name, syntax.Value(r.Secrets[name]))
	}
	return assemble("# "+vars.SecretsNotice, []string{page.String()}), nil
}

// checkSecretsTarget admits a path that is free, an empty file, or an earlier secrets file.
func checkSecretsTarget(path string) error {
	info, err := os.Lstat(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err != nil {
		return err
	}
	if info.Mode().IsRegular() {
		start, err := opening(path, 2*len(vars.SecretsNotice))
		if err != nil || start == "" || strings.Contains(start, vars.SecretsNotice) {
			return err
		}
	}
	return errors.New("it was not written by Corbel: move it away, or name another file")
}

// checkRemoteOutputs refuses, once for each stack, if e is its outputs. Only its state tells whether they are
// secret. To guess that they are not would show them, and to guess that they are would make OpenTofu plan updates.
func (s *scope) checkRemoteOutputs(e expr.Expr) {
	attribute, ok := e.(*expr.Attr)
	if !ok || s.sensitivityStated {
		return
	}
	ref, ok := attribute.X.(*expr.Ref)
	if !ok {
		return
	}
	if r := s.config.ByAddr[ref.Resource]; r.Remote != nil && r.Remote.Public == nil && !s.noted[r] {
		s.noted[r] = true
		s.exposed = append(s.exposed, diag.Errorf(r.Pos, "%s uses an output of this stack, which OpenTofu would show even if it is sensitive", s.address).
			Mend("Wrap each StackOutput in infra.Sensitive if it is secret, or else in infra.Nonsensitive.").On(r.Addr.String(), ""))
	}
}
