//go:build acceptance

package hcl_test

import (
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"

	"github.com/corbel-iac/corbel/infra"
	"github.com/corbel-iac/corbel/internal/testing/twin"
	"github.com/corbel-iac/corbel/providers/local"
	localstate "github.com/corbel-iac/corbel/runtime/backend/local"
)

func TestAcceptanceAnExportIsForOneEnvironment(t *testing.T) {
	t.Parallel()
	type outputs struct {
		infra.Object
		Zones infra.List[infra.String]
		Peer  infra.String `corbel:",optional"`
	}
	dir, network := t.TempDir(), localstate.New(localstate.Config{Path: "network.tfstate", WorkspaceDir: "network"})
	twin.Apply(t, twin.Stack{Dir: dir, Workspace: "staging", Program: func(s *infra.Scope) {
		infra.StoreState(s, network)
		infra.ExportAll(s, outputs{Zones: infra.Strs("a", s.Workspace())})
	}})
	tw := twin.New(t, twin.Stack{Dir: dir, Workspace: "staging", Vars: map[string]any{"password": "hunter2"}, Program: func(s *infra.Scope) {
		motd := infra.SettingOr(s, "motd", map[string]string{"text": "two\n\nlines ${x}\n"}, "")
		code := infra.ArchiveFS(s, fstest.MapFS{"motd": {Data: []byte(motd["text"])}})
		infra.Add(s, "code", local.File{Filename: infra.Str(s.Workspace() + ".zip"), Source: code})
		infra.Add(s, "key", local.SensitiveFile{Filename: infra.Str("key"), Content: infra.Str("x:" + infra.Setting[string](s, "password", ""))})
		infra.Export(s, "hash", infra.FileBase64SHA256(code))
		infra.Export(s, "network", infra.ReadStack[outputs](s, "network", network))
	}})
	note := tw.Export.Files["environment.tf"]
	assert.Contains(t, note, `# This export was made for the workspace "staging".`)
	assert.Contains(t, note, "lines $${x}")
	assert.NotContains(t, note, "hunter2")
	tw.Validate()
	tw.CorbelApply()
	tw.HandOver()

	tw.Tofu.Run(t, "workspace", "select", "default")
	assert.Contains(t, tw.Tofu.Try(t, "plan").Stderr, "This export is for the workspace staging")
}
