package runtime

import (
	"context"
	"fmt"
	"os"
	"testing"

	"github.com/corbel-iac/corbel/infra"
	"github.com/corbel-iac/corbel/internal/encryption"
	"github.com/corbel-iac/corbel/internal/frontend/golang"
	"github.com/corbel-iac/corbel/runtime/internal/state/store"
)

// startDir is the package's own directory under go test, where its real state may lie.
var startDir, _ = os.Getwd()

// checkStore keeps a test from applying its program to a state that is in real use.
func (o Options) checkStore(place *store.Store) error {
	switch {
	case !testing.Testing() || o.AllowRealState || o.Backend != nil && !place.InsideDir():
		return nil
	case o.Dir == startDir && place.InsideDir():
		return fmt.Errorf("this test would use the state of its own package's directory, %s\n"+
			"Set Options.Dir to t.TempDir(). To use that state on purpose, set Options.AllowRealState", place)
	case !place.InsideDir():
		return fmt.Errorf("this test would use %s, which is outside Options.Dir and may be in real use\n"+
			"To keep the test's state in Dir, set Options.Backend to local.New(local.Config{}). "+
			"To use that state on purpose, set Options.AllowRealState", place)
	}
	return nil
}

// MigrateState copies every workspace's state from the backend that Dir last used, as init --migrate-state does.
func (s *Stack) MigrateState(ctx context.Context) error {
	return s.session.MigrateState(ctx, func(workspace string) encryption.Config {
		inputs := golang.Inputs{Workspace: workspace, Dir: s.options.Dir, Values: s.options.Vars}
		return golang.Run(func(root *golang.Scope) { s.declare((*infra.Scope)(root)) }, inputs).Config.Encryption.Under(s.options.Key)
	})
}

// Reconfigure makes Dir forget the backend that it last used, as init --reconfigure does.
// Until then, calls refuse a new backend that is empty if the last one tracked objects, or that holds another stack's state.
func (s *Stack) Reconfigure(ctx context.Context) error { return s.session.Reconfigure(ctx) }
