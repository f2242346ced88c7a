package journal_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/corbel-iac/corbel/runtime/internal/keyring"
	"github.com/corbel-iac/corbel/runtime/internal/state"
	"github.com/corbel-iac/corbel/runtime/internal/state/journal"
	"github.com/corbel-iac/corbel/runtime/internal/state/statetest"
)

func TestOnlyANewObjectSettlesAnEarlierCreate(t *testing.T) {
	made, refreshed := statetest.Addr("made"), statetest.Addr("refreshed")
	base := state.New()
	base.Apply(state.Put(refreshed, statetest.Object("old")))
	base.Interrupt(state.Operation{Action: state.Create, Addr: made}, state.Operation{Action: state.Create, Addr: refreshed})
	object := statetest.Object("new")
	object.Settings, object.Owed = `{"values":{"region":"eu"}}`, state.Triggered

	w := journal.NewWriter(base, "lineage", nil)
	require.NoError(t, w.Commit(0, []state.Change{state.Put(refreshed, object)}))
	require.NoError(t, w.Commit(w.Begin(base.Interrupted[1]), nil))
	require.NoError(t, w.Commit(w.Begin(base.Interrupted[0]), []state.Change{state.Put(made, object)}))
	read, err := journal.Decode(t.Context(), w.Take(), keyring.Ring{})
	require.NoError(t, err)
	read.Fold(base)
	assert.Equal(t, []state.Operation{{Action: state.Create, Addr: refreshed}}, base.Interrupted)
	assert.True(t, object.Equal(base.Objects[made]))
}
