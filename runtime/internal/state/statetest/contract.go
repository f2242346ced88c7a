package statetest

import (
	"bytes"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/zclconf/go-cty/cty"

	"github.com/corbel-iac/corbel/runtime/internal/state"
)

// Contract tests what every backend must do. fresh is called once for each part.
func Contract(t *testing.T, fresh func(*testing.T) Subject) {
	for name, part := range map[string]func(bench){
		"a lock alone leaves nothing":       lockLeavesNothing,
		"a run leaves a state and a backup": runLeavesStateAndBackup,
		"outputs keep type and sensitivity": outputsKeepTypeAndSensitivity,
		"push checks lineage and serial":    pushChecks,
		"workspaces":                        workspaces,
		"a held lock names its holder":      lockNamesHolder,
		"a lock can be waited for":          lockIsWaitedFor,
		"racing runs lose nothing":          racingRuns,
		"a lost lock cannot write":          lostLockCannotWrite,
		"a change past the lock is kept":    changePastLockIsKept,
		"a crash is recovered":              crashIsRecovered,
		"a saved journal is not replayed":   savedJournalIsNotReplayed,
		"a torn record is dropped":          tornRecordIsDropped,
		"a damaged journal is refused":      damagedJournalIsRefused,
		"a replaced state is refused":       replacedStateIsRefused,
		"a bad state is refused":            badStateIsRefused,
		"a missing state is refused":        missingStateIsRefused,
		"a lost journal is refused":         lostJournalIsRefused,
		"each edit leaves a backup":         eachEditLeavesABackup,
		"keys change without loss":          keysChangeWithoutLoss,
		"a state moves in and out":          stateMovesInAndOut,
	} {
		t.Run(name, func(t *testing.T) { part(newBench(t, fresh(t))) })
	}
}

func lockLeavesNothing(b bench) {
	assert.Empty(b, b.read().Lineage)
	assert.Equal(b, []string{"default"}, b.workspaces())
	b.apply()
	b.in("other").apply()
	var pulled bytes.Buffer
	require.NoError(b, b.Pull(b.Context(), &pulled))
	assert.Empty(b, pulled.String())
	assert.Equal(b, []string{"default"}, b.workspaces())
}

func runLeavesStateAndBackup(b bench) {
	b.apply("a")
	first, _ := b.stored()
	lineage := b.read().Lineage
	assert.NotEmpty(b, lineage)

	b.apply("b", "c")
	second, log := b.stored()
	current := b.read()
	assert.Nil(b, log)
	assert.Equal(b, string(first), string(b.Backup("")))
	assert.Equal(b, []string{"a", "b", "c"}, Names(current))
	assert.Equal(b, lineage, current.Lineage)
	assert.EqualValues(b, 2, current.Serial)

	session := b.lock()
	require.NoError(b, session.Record(state.Put(Addr("a"), Object("a"))))
	require.NoError(b, session.Close())
	third, _ := b.stored()
	assert.Equal(b, string(second), string(third), "a run that changes nothing writes nothing")
}

func outputsKeepTypeAndSensitivity(b bench) {
	outputs := map[string]*state.Output{
		"secret": {Value: cty.StringVal("'; -- \\ \x00 \" é😀"), Sensitive: true},
		"ports":  {Value: cty.SetVal([]cty.Value{cty.NumberIntVal(80), cty.MustParseNumberVal("18446744073709551617")})},
	}
	session := b.lock()
	for name, output := range outputs {
		session.Stage(state.SetOutput(name, output))
	}
	require.NoError(b, session.Close())
	for name, output := range outputs {
		assert.True(b, output.Equal(b.read().Outputs[name]), name)
	}
}

func pushChecks(b bench) {
	source := b.in("source")
	source.apply("a")
	older := Encode(b, source.read())
	source.apply("b")
	var pulled bytes.Buffer
	require.NoError(b, source.Pull(b.Context(), &pulled))
	require.NoError(b, b.push(pulled.Bytes(), false))
	require.NoError(b, b.push(pulled.Bytes(), false), "the same again")

	edited, foreign := b.read(), b.read()
	edited.Apply(state.Remove(Addr("a")))
	foreign.Lineage = "another"
	assert.ErrorContains(b, b.push(older, false), "the stored state is newer")
	assert.ErrorContains(b, b.push(Encode(b, edited), false), "same serial, 2, but other content")
	assert.ErrorContains(b, b.push(Encode(b, foreign), false), "different stacks")
	assert.ErrorContains(b, b.push(older[:100], true), "truncated")
	assert.ErrorContains(b, b.push(nil, true), "holds no state")
	content, _ := b.stored()
	assert.Equal(b, pulled.String(), string(content))

	require.NoError(b, b.push(older, true))
	assert.Equal(b, []string{"a"}, Names(b.read()))
	assert.EqualValues(b, 3, b.read().Serial, "the serial never goes back")
}

func workspaces(b bench) {
	staging, odd := b.in("staging"), b.in("a+b=c@d")
	require.NoError(b, staging.CreateWorkspace(b.Context(), applying))
	assert.ErrorContains(b, staging.CreateWorkspace(b.Context(), applying), "exists already")
	held := b.lock()
	odd.apply("a")
	odd.apply("b")
	require.NoError(b, held.Close())
	assert.Equal(b, []string{"default", "a+b=c@d", "staging"}, b.workspaces())
	assert.Empty(b, Names(b.read()))
	assert.Empty(b, Names(staging.read()))
	assert.Equal(b, []string{"a", "b"}, Names(odd.read()))

	assert.ErrorContains(b, b.DeleteWorkspace(b.Context(), true, applying), "cannot be deleted")
	assert.ErrorContains(b, odd.DeleteWorkspace(b.Context(), false, applying), "still tracks objects (2)")
	require.NoError(b, odd.DeleteWorkspace(b.Context(), true, applying))
	require.NoError(b, staging.DeleteWorkspace(b.Context(), false, applying))
	assert.ErrorContains(b, staging.DeleteWorkspace(b.Context(), false, applying), "no workspace")
	assert.Equal(b, []string{"default"}, b.workspaces())
	assert.Empty(b, odd.read().Lineage)
}
