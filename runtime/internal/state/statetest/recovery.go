package statetest

import (
	"bytes"
	"context"
	"errors"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/corbel-iac/corbel/runtime/internal/state"
	"github.com/corbel-iac/corbel/runtime/internal/state/backend"
	"github.com/corbel-iac/corbel/runtime/internal/state/store"
)

func crashIsRecovered(b bench) {
	b.crash("a", "b")
	assert.Equal(b, []string{"a"}, Names(b.read()))
	assert.Contains(b, b.read().Warnings()[0].Summary, "another run is creating terraform_data.b, or was interrupted")
	b.crash("c", "d")
	unfinished := []state.Operation{Creation("b"), Creation("d")}
	assert.Equal(b, unfinished, b.read().Interrupted)

	b.apply()
	_, log := b.stored()
	assert.Nil(b, log)
	assert.Equal(b, []string{"a", "c"}, Names(b.read()))
	assert.Contains(b, b.read().Warnings()[0].Summary, "an earlier run was interrupted")

	session := b.lock()
	assert.Equal(b, unfinished, session.State().Interrupted, "they are reported until they are acknowledged")
	session.Acknowledge(unfinished...)
	require.NoError(b, session.Close())
	assert.Empty(b, b.read().Interrupted)
}

type keepsJournal struct{ backend.Writer }

func (keepsJournal) RemoveJournal(context.Context) error { return errors.New("cut off") }

func savedJournalIsNotReplayed(b bench) {
	session := b.intercepted(func(w backend.Writer) backend.Writer { return keepsJournal{w} }).lock()
	Create(b, session, "a")
	assert.ErrorContains(b, session.Close(), "the state is saved")
	before, log := b.stored()
	assert.NotNil(b, log)

	b.apply()
	after, log := b.stored()
	assert.Nil(b, log)
	assert.Equal(b, string(before), string(after))
}

// alters changes the records that mention a text.
type alters struct {
	backend.Writer
	mention string
	alter   func([]byte) []byte
}

func (a alters) Append(ctx context.Context, record []byte) error {
	if bytes.Contains(record, []byte(a.mention)) {
		record = a.alter(record)
	}
	return a.Writer.Append(ctx, record)
}

func (b bench) crashAltering(mention string, alter func([]byte) []byte) {
	b.Backend = Intercepted{b.Backend.(backend.Backend), func(w backend.Writer) backend.Writer { return alters{w, mention, alter} }}
	b.crash("done", "unfinished")
}

func tornRecordIsDropped(b bench) {
	b.crashAltering("unfinished", func(record []byte) []byte { return record[:len(record)-9] })
	b.apply("next")
	assert.Equal(b, []string{"done", "next"}, Names(b.read()))
	assert.Empty(b, b.read().Interrupted)
}

func damagedJournalIsRefused(b bench) {
	b.apply("a")
	b.crashAltering(`"put"`, func(record []byte) []byte { return bytes.Replace(record, []byte("done"), []byte("dune"), 1) })
	b.refuses("the journal is damaged: line 4")
}

func replacedStateIsRefused(b bench) {
	b.apply("a")
	base, theirs := Encode(b, b.read()), b.read()
	b.crash("done", "unfinished")
	theirs.Apply(state.Put(Addr("theirs"), Object("theirs")))
	for range 2 {
		b.Overwrite(Encode(b, theirs))
		b.refuses("replaced by another tool")
		theirs.Serial++
	}
	assert.ErrorContains(b, b.lockError(), "terraform_data.done\n  terraform_data.unfinished")

	require.NoError(b, b.push(base, true))
	assert.Equal(b, []string{"a", "done"}, Names(b.read()), "the journal counts again once its state is back")
	assert.Equal(b, []state.Operation{Creation("unfinished")}, b.read().Interrupted)
}

func badStateIsRefused(b bench) {
	b.apply("a")
	b.apply("b")
	good, _ := b.stored()
	for cause, content := range map[string]string{
		"truncated":        string(good[:len(good)/2]),
		"format version 3": `{"version": 3, "serial": 1, "modules": []}`,
		"format version 5": `{"version": 5}`,
		"encrypted":        `{"serial": 1, "lineage": "x", "meta": {}, "encrypted_data": "AAAA", "encryption_version": "v0"}`,
	} {
		b.Overwrite([]byte(content))
		b.refuses(cause)
	}

	b.Overwrite([]byte{})
	for range 2 {
		assert.ErrorIs(b, b.lockError(), store.ErrGone)
	}
	require.NoError(b, b.push(good, true))
	assert.Equal(b, []string{"a", "b"}, Names(b.read()))
}

// refuses checks that reading, locking and pushing all name the cause and change nothing.
func (b bench) refuses(cause string) {
	b.Helper()
	content, log := b.stored()
	_, err := b.Read(b.Context())
	assert.ErrorContains(b, err, cause)
	assert.ErrorContains(b, b.lockError(), cause)
	assert.ErrorContains(b, b.push([]byte(`{"version": 4, "lineage": "x", "serial": 99}`), false), cause)
	contentAfter, logAfter := b.stored()
	assert.Equal(b, string(content), string(contentAfter))
	assert.Equal(b, string(log), string(logAfter))
}
