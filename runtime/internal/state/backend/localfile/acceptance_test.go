//go:build acceptance

package localfile_test

import (
	"testing"

	"github.com/corbel-iac/corbel/runtime/internal/state/backend/localfile"
	"github.com/corbel-iac/corbel/runtime/internal/state/statetest"
)

func TestAcceptanceWithOpenTofu(t *testing.T) {
	statetest.WithOpenTofu(t, statetest.Subject{Dir: t.TempDir(), Backend: localfile.Backend{Path: "states/main.json", WorkspaceDir: "others"}})
}
