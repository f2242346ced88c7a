//go:build acceptance

package backend_test

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/Azure/azure-sdk-for-go/sdk/storage/azblob/blob"
	"github.com/Azure/azure-sdk-for-go/sdk/storage/azblob/sas"
	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/corbel-iac/corbel/internal/testing/lab"
	"github.com/corbel-iac/corbel/internal/testing/recorder"
	"github.com/corbel-iac/corbel/runtime/internal/state/backend"
	"github.com/corbel-iac/corbel/runtime/internal/state/statetest"
)

const gcsEndpoint = "GOOGLE_BACKEND_STORAGE_CUSTOM_ENDPOINT"

// reader is the same stack, reached with rights that refuse every write. Local files have to be compared instead.
// The rights come from the environment, since a saved plan holds for one program only.
func (s *stack) reader() *stack {
	refusing := func(server string) string {
		return statetest.Proxy(s.T, server, func(w http.ResponseWriter, r *http.Request, pass func(http.ResponseWriter)) {
			if assert.Contains(s, []string{http.MethodGet, http.MethodHead}, r.Method, r.URL.Path) {
				pass(w)
			} else {
				w.WriteHeader(http.StatusForbidden)
			}
		})
	}
	var rights []string
	switch p := s.State; {
	case p.S3 != nil:
		p.S3.Endpoint, rights = "", []string{"AWS_ENDPOINT_URL_S3=" + refusing(moto.URL)}
	case p.GCS != nil:
		p.GCS.Endpoint, rights = "", []string{gcsEndpoint + "=" + refusing(gcsServer)}
	case p.Azure != nil:
		key, err := blob.NewSharedKeyCredential(azurite.Account, azurite.Key)
		require.NoError(s, err)
		token, err := sas.AccountSignatureValues{ExpiryTime: time.Now().Add(time.Hour).UTC(), Permissions: "rl", ResourceTypes: "sco"}.SignWithSharedKey(key)
		require.NoError(s, err)
		rights = []string{"ARM_ACCESS_KEY=", "ARM_SAS_TOKEN=" + token.Encode()}
	case p.Postgres != nil:
		admin, err := pgx.Connect(s.Context(), database.DSN)
		require.NoError(s, err)
		defer admin.Close(s.Context())
		_, err = admin.Exec(s.Context(), fmt.Sprintf(`CREATE ROLE reader LOGIN PASSWORD '%s'; ALTER ROLE reader SET default_transaction_read_only = on;
			GRANT USAGE ON SCHEMA %[2]q TO reader; GRANT SELECT ON ALL TABLES IN SCHEMA %[2]q TO reader`, lab.Secret, p.Postgres.Schema))
		require.NoError(s, err)
		p.Postgres.URL, rights = "", []string{"PG_CONN_STR=" + strings.Replace(database.DSN, "//postgres:", "//reader:", 1)}
	}
	return &stack{s.T, s.program, slices.Concat(s.environ, rights)}
}

// files describes the folder of a local state, and is empty for any other.
func (s *stack) files() (described []string) {
	if s.State.Local != nil {
		dir := filepath.Dir(s.State.Local.Path)
		names, err := filepath.Glob(filepath.Join(dir, "*"))
		require.NoError(s, err)
		for _, name := range append(names, dir) {
			info, err := os.Stat(name)
			require.NoError(s, err)
			described = append(described, fmt.Sprint(name, info.Size(), info.ModTime()))
		}
	}
	return described
}

func TestAcceptancePlanningWithoutTheLock(t *testing.T) {
	t.Setenv(gcsEndpoint, gcsServer)
	t.Setenv("PG_CONN_STR", database.DSN)
	onEachBackend(t, func(s *stack) {
		s.environ = append(s.environ, gcsEndpoint+"="+gcsServer, "PG_CONN_STR="+database.DSN)
		s.run("apply", "--auto-approve")
		s.Generation++
		reader, plans := s.reader(), s.TempDir()
		plan := func(name string) string {
			before := s.files()
			output := reader.run("plan", "--lock=false", "--out", filepath.Join(plans, name))
			assert.Equal(s, before, s.files())
			return output
		}

		if s.State.Azure != nil || s.State.Postgres != nil {
			require.Error(s, reader.command("plan").Run(), "the reader can write")
		}

		var beside sync.WaitGroup
		other := reader.command("plan", "--lock=false")
		beside.Go(func() { assert.NoError(s, other.Run()) })
		quiet := plan("before")
		beside.Wait()
		assert.Contains(s, quiet, "Plan: 8 to add, 8 to change, 8 to destroy")
		assert.NotContains(s, quiet, "Warning")

		require.NoError(s, s.World.SetFaults(recorder.Fault{Op: recorder.Update, Name: "o0", Hold: true}))
		running := s.command("apply", "--auto-approve", "--parallelism=1")
		require.NoError(s, running.Start())
		require.Eventually(s, func() bool {
			calls, _ := s.World.Calls()
			return slices.ContainsFunc(calls, func(c recorder.Call) bool { return c.Op == recorder.Update && c.Name == "o0" })
		}, 2*time.Minute, 20*time.Millisecond)
		during := plan("during")
		assert.Regexp(s, `another run is under way: the state is locked by .*\(apply`, during)
		assert.NotContains(s, during, "interrupted")
		assert.Contains(s, reader.run("show", "--format=markdown", filepath.Join(plans, "during")), "another run is under way")

		require.NoError(s, running.Process.Kill())
		require.Error(s, running.Wait())
		require.NoError(s, s.World.SetFaults())
		s.freeLock()
		after := plan("after")
		assert.Contains(s, after, "an earlier run was interrupted while it was updating rec_object.o0")
		assert.NotContains(s, after, "under way")

		// The plan from during the run has the serial that the recovered state gets.
		for _, name := range []string{"before", "during"} {
			output, err := s.command("apply", filepath.Join(plans, name)).CombinedOutput()
			require.Error(s, err)
			assert.Contains(s, string(output), "the saved plan is stale: the state has changed")
		}
		assert.Contains(s, s.run("apply", "--lock=false", filepath.Join(plans, "after")), "always locks the state")
		s.requireSettled(treeSize)
	})
}

// freeLock spares the wait for a dead run's lease, and waits until its server has noticed the death.
func (s *stack) freeLock() {
	b := s.State.backend().(backend.Backend)
	place := backend.Place{Workspace: backend.DefaultWorkspace}
	require.Eventually(s, func() bool {
		holder, err := b.Holder(s.Context(), place)
		if holder != nil {
			_ = b.ForceUnlock(s.Context(), place, holder.ID) // The next turn tells whether it has worked.
		}
		return holder == nil && err == nil
	}, time.Minute, 20*time.Millisecond)
}
