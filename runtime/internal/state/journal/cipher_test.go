package journal_test

import (
	"bytes"
	"fmt"
	"hash/crc32"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/corbel-iac/corbel/runtime/internal/keyring"
	"github.com/corbel-iac/corbel/runtime/internal/state"
	"github.com/corbel-iac/corbel/runtime/internal/state/journal"
	"github.com/corbel-iac/corbel/runtime/internal/state/statetest"
)

// encrypted returns a journal with a record for each name, and the records' payloads.
func encrypted(t testing.TB, keys keyring.Ring, names ...string) (log []byte, payloads [][]byte) {
	key, err := keys.NewSubkey(t.Context())
	require.NoError(t, err)
	w := journal.NewWriter(state.New(), "lineage", key)
	for _, name := range names {
		require.NoError(t, w.Commit(0, []state.Change{state.Put(statetest.Addr(name), statetest.Object("hush"))}))
		log = append(log, w.Take()...)
	}
	for _, line := range slices.Collect(bytes.Lines(log))[1:] {
		payloads = append(payloads, line[len("00000000 00000000 "):len(line)-1])
	}
	return log, payloads
}

// forged has right checksums, which take no key.
func forged(payloads ...[]byte) []byte {
	log, sum := []byte("corbel journal 1 encrypted\n"), uint32(0)
	for _, payload := range payloads {
		sum = crc32.Update(sum, crc32.MakeTable(crc32.Castagnoli), payload)
		log = fmt.Appendf(log, "%08x %08x %s\n", sum, len(payload), payload)
	}
	return log
}

func TestEveryPrefixOfAnEncryptedJournalGivesItsWholeRecords(t *testing.T) {
	keys := statetest.Keys(t, "main")
	log, _ := encrypted(t, keys, "a", "b", "c")
	assert.NotContains(t, string(log), "hush")
	for size := range len(log) + 1 {
		pending, err := journal.Decode(t.Context(), log[:size], keys)
		require.NoError(t, err, size)
		if whole := bytes.Count(log[:size], []byte("\n")) - 1; whole > 0 {
			require.Len(t, pending.Changes, whole)
		} else {
			require.Nil(t, pending)
		}
	}
}

func TestEncryptedRecordsKeepTheirPlaces(t *testing.T) {
	keys := statetest.Keys(t, "main")
	log, ours := encrypted(t, keys, "a", "b", "c")
	require.Equal(t, log, forged(ours...))
	_, theirs := encrypted(t, keys, "a", "b", "c")
	for _, c := range []struct {
		log   []byte
		cause string
	}{
		{forged(ours[0], ours[2], ours[1]), "line 3 was changed, or is out of its place"},
		{forged(ours[0], ours[2]), "line 3 was changed"},
		{forged(ours[0], ours[1], ours[1]), "line 4 was changed"},
		{forged(ours[0], theirs[1]), "line 3 was changed"},
		{forged(ours[0], []byte(`[{"end":1}]`)), "line 3 was changed"},
		{forged(ours[1:]...), "its key is not one"},
		{framed([]byte(version1)), "the journal is not encrypted"},
	} {
		_, err := journal.Decode(t.Context(), c.log, keys)
		assert.ErrorContains(t, err, c.cause)
	}
	_, err := journal.Decode(t.Context(), log, keyring.Ring{})
	assert.ErrorIs(t, err, keyring.ErrNoKey)
}

// FuzzDecrypt leaves the key as it is, since each new salt would cost a derivation.
func FuzzDecrypt(f *testing.F) {
	keys := statetest.Keys(f, "main")
	_, ours := encrypted(f, keys, "a", "b")
	key, first, _ := bytes.Cut(ours[0], []byte(" "))
	f.Add(first, ours[1])
	f.Fuzz(func(t *testing.T, one, two []byte) {
		pending, err := journal.Decode(t.Context(), forged(slices.Concat(key, []byte(" "), one), two), keys)
		if err == nil && pending != nil {
			require.Equal(t, statetest.Addr("a"), pending.Changes[0].Addr)
		}
	})
}
