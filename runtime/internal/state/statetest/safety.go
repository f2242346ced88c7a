package statetest

import (
	"regexp"

	"github.com/google/uuid"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/corbel-iac/corbel/internal/program"
	"github.com/corbel-iac/corbel/runtime/internal/keyring"
	"github.com/corbel-iac/corbel/runtime/internal/state"
	"github.com/corbel-iac/corbel/runtime/internal/state/backend"
	"github.com/corbel-iac/corbel/runtime/internal/state/backend/localfile"
	"github.com/corbel-iac/corbel/runtime/internal/state/store"
)

func missingStateIsRefused(b bench) {
	b.apply("a")
	b.apply("b")
	backup := b.Backup("")
	b.Remove()
	b.refuses(store.ErrGone.Error())
	assert.Equal(b, string(backup), string(b.Backup("")))
	require.NoError(b, b.push(backup, true))
	assert.Equal(b, []string{"a"}, Names(b.read()))
}

func lostJournalIsRefused(b bench) {
	b.apply("a")
	before, _ := b.stored()
	b.crash("done", "unfinished")
	w, err := b.Backend.(backend.Backend).Lock(b.Context(), backend.Place{Dir: b.Dir, Workspace: store.DefaultWorkspace}, store.LockInfo{ID: uuid.NewString()})
	require.NoError(b, err)
	require.NoError(b, w.RemoveJournal(b.Context()))
	require.NoError(b, w.Close())

	assert.ErrorContains(b, b.lockError(), "the journal with its results is missing")
	require.NoError(b, b.push(Encode(b, b.read()), false))
	assert.Equal(b, string(before), string(b.Backup("")))
	b.apply("b")
	assert.Equal(b, []string{"a", "b"}, Names(b.read()))
}

// remembering is a bench whose directory remembers its backend, and that collects notices.
func (b bench) remembering(configured program.Backend, workspace string, notices *[]string) bench {
	b.Helper()
	var err error
	b.Backend = configured
	b.Store, err = store.Open(configured, store.Options{Dir: b.Dir, Workspace: workspace, DataDir: ".terraform", Notice: func(line string) {
		*notices = append(*notices, line)
	}})
	require.NoError(b, err)
	return b
}

func eachEditLeavesABackup(b bench) {
	var notices, versions []string
	b = b.remembering(b.Backend, "", &notices)
	b.apply("a", "b", "c")
	original := Encode(b, b.read())
	for _, name := range []string{"a", "b", ""} {
		before, _ := b.stored()
		versions = append(versions, string(before))
		if name == "" {
			require.NoError(b, b.push(original, true))
			continue
		}
		session := b.lock()
		require.NoError(b, session.Edit(state.Remove(Addr(name))))
		require.NoError(b, session.Close())
	}
	b.apply("d")
	require.Len(b, notices, len(versions))
	for i, notice := range notices {
		assert.Equal(b, versions[i], string(b.Backup(regexp.MustCompile(`\d{8}T[\d.]+Z`).FindString(notice))))
	}
}

func stateMovesInAndOut(b bench) {
	var notices []string
	first, last := localfile.Backend{Path: "first", WorkspaceDir: "first.d"}, localfile.Backend{Path: "last", WorkspaceDir: "last.d"}
	b.remembering(first, "staging", &notices).apply("s")
	origin := b.remembering(first, "", &notices)
	origin.apply("a")
	origin.crash("b", "unfinished")

	for _, next := range []program.Backend{b.Backend, last} {
		main, staging := b.remembering(next, "", &notices), b.remembering(next, "staging", &notices)
		assert.ErrorContains(b, main.lockError(), "init --migrate-state ")
		assert.ErrorContains(b, staging.lockError(), "init --migrate-state --workspace 'staging'")
		_, err := main.Read(b.Context())
		assert.ErrorContains(b, err, "the backend has changed")
		b.remembering(next, "new", &notices).apply()

		for range 2 {
			require.NoError(b, main.Migrate(b.Context(), applying, func(string) (keyring.Ring, error) { return b.keys, nil }))
		}
		assert.Equal(b, []string{"a", "b"}, Names(main.read()))
		assert.Equal(b, []state.Operation{Creation("unfinished")}, main.read().Interrupted)
		assert.Equal(b, []string{"s"}, Names(staging.read()))
	}
	assert.Len(b, notices, 4)

	b.remembering(last, "", &notices).apply("c")
	assert.ErrorContains(b, origin.lockError(), "an older copy of the state")
	require.NoError(b, origin.Reconfigure(b.Context()))
	origin.apply()
}
