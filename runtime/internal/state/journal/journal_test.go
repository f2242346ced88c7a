package journal_test

import (
	"bytes"
	"fmt"
	"hash/crc32"
	"maps"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/zclconf/go-cty/cty"

	"github.com/corbel-iac/corbel/internal/addrs"
	"github.com/corbel-iac/corbel/runtime/internal/keyring"
	"github.com/corbel-iac/corbel/runtime/internal/state"
	"github.com/corbel-iac/corbel/runtime/internal/state/journal"
	"github.com/corbel-iac/corbel/runtime/internal/state/statefile"
	"github.com/corbel-iac/corbel/runtime/internal/state/statetest"
)

// run is a random journal, and the state that a crash must give after each of its records, by the record's end.
type run struct {
	log   []byte
	after map[int]*state.State
}

func randomRun(t testing.TB, seed uint64, steps int) run {
	random := rand.New(rand.NewPCG(seed, 0))
	keys := []addrs.Key{addrs.NoKey, addrs.IntKey(0), addrs.StringKey("0"), addrs.StringKey("line\nbreak\x00\"")}
	model, open := state.New(), map[uint64]state.Operation{}
	w, r := journal.NewWriter(model, "lineage", nil), run{after: map[int]*state.State{}}
	sets := []*state.Dependencies{nil}
	for step := range steps {
		addr := statetest.Addr(fmt.Sprint("r", random.IntN(3)))
		addr.Instance.Key = keys[random.IntN(len(keys))]
		intents := slices.Sorted(maps.Keys(open))
		if len(intents) == 0 || random.IntN(2) == 0 {
			operation := state.Operation{Action: []state.Action{state.Create, state.Update, state.Delete}[random.IntN(3)], Addr: addr}
			open[w.Begin(operation)] = operation
		} else {
			object, deposed := statetest.Object(fmt.Sprint(step)), addr
			deposed.Deposed = "0000000a"
			object.Dependencies = state.NewDependencies([]state.Dependency{state.On(addr.Instance.Declaration())}, sets[random.IntN(len(sets))])
			sets = append(sets, object.Dependencies)
			changes := [][]state.Change{
				nil,
				{state.Put(addr, object)},
				{state.Remove(addr)},
				{state.Put(deposed, object), state.Remove(addr)},
				{state.SetOutput("o", &state.Output{Value: cty.NumberIntVal(int64(step)), Sensitive: true})},
				{state.RemoveOutput("o")},
			}[random.IntN(6)]
			intent := intents[random.IntN(len(intents))]
			require.NoError(t, w.Commit(intent, changes))
			model.Apply(changes...)
			delete(open, intent)
		}
		if random.IntN(3) > 0 || step == steps-1 {
			r.log = append(r.log, w.Take()...)
			crashed := model.Clone()
			for _, intent := range slices.Sorted(maps.Keys(open)) {
				crashed.Interrupt(open[intent])
			}
			r.after[len(r.log)] = crashed
		}
	}
	return r
}

// recovered folds a journal into an empty state, and takes that through a file.
func recovered(t testing.TB, log []byte) *state.State {
	t.Helper()
	pending, err := journal.Decode(t.Context(), log, keyring.Ring{})
	require.NoError(t, err)
	s := state.New()
	if pending != nil {
		pending.Fold(s)
	}
	s, err = statefile.Decode(statetest.Encode(t, s))
	require.NoError(t, err)
	return s
}

func TestEveryPrefixGivesTheStateOfItsWholeRecords(t *testing.T) {
	for seed := range uint64(2) {
		r, want := randomRun(t, seed, 14), state.New()
		for size := range len(r.log) + 1 {
			if after, ok := r.after[size]; ok {
				want = after
			}
			require.True(t, want.SameContent(recovered(t, r.log[:size])), "seed %d, %d bytes", seed, size)
		}
	}
	for seed := range uint64(20) {
		r := randomRun(t, seed, 60)
		for size, want := range r.after {
			require.True(t, want.SameContent(recovered(t, r.log[:size])), "seed %d, %d bytes", seed, size)
		}
	}
}

func TestPowerCutLeavesZerosInTheLastRecord(t *testing.T) {
	r := randomRun(t, 1, 10)
	ends := slices.Sorted(maps.Keys(r.after))
	start := ends[len(ends)-2]
	for _, hole := range [][2]int{{start, len(r.log)}, {start + 30, len(r.log)}, {start, start + 30}, {start + 25, start + 30}} {
		log := bytes.Clone(r.log)
		clear(log[hole[0]:hole[1]])
		assert.True(t, r.after[start].SameContent(recovered(t, log)), hole)
	}
}

func TestAnyChangedByteIsAnError(t *testing.T) {
	log := randomRun(t, 1, 10).log
	for i := range log {
		damaged := bytes.Clone(log)
		damaged[i] ^= 1
		_, err := journal.Decode(t.Context(), damaged, keyring.Ring{})
		require.Error(t, err, "byte %d of %d", i, len(log))
	}
}

func TestRefusalsNameTheCause(t *testing.T) {
	log := randomRun(t, 1, 10).log
	lines := slices.Collect(bytes.Lines(log))
	for cause, damaged := range map[string][]byte{
		`format version "2"`:    bytes.Replace(log, []byte("journal 1"), []byte("journal 2"), 1),
		"CRLF":                  bytes.ReplaceAll(log, []byte("\n"), []byte("\r\n")),
		"does not start as one": slices.Concat(lines[2:]...),
		"line 3 does not match": slices.Concat(lines[0], lines[1], lines[3]),
		"line 4 does not match": slices.Concat(lines[0], lines[1], lines[2], lines[2]),
		"the header is missing": framed([]byte(`[{"end":1}]`)),
		"not UTF-8":             framed([]byte("[{\"journal\":\"j\",\"lineage\":\"\xec\"}]")),
		"unknown key":           framed([]byte(`[{"journal":"j","lineage":"l"},{"later":1}]`)),
	} {
		_, err := journal.Decode(t.Context(), damaged, keyring.Ring{})
		assert.ErrorContains(t, err, cause)
	}
}

// Every later release must read this.
func TestVersion1(t *testing.T) {
	pending, err := journal.Decode(t.Context(), framed([]byte(version1)), keyring.Ring{})
	require.NoError(t, err)
	s := state.New()
	require.True(t, pending.BuildsOn(s))
	pending.Fold(s)
	assert.Equal(t, []string{"a"}, statetest.Names(s))
	assert.Equal(t, "[terraform_data.x terraform_data.y]", fmt.Sprint(s.Objects[statetest.Addr("a")].Dependencies.Closure()))
	assert.Equal(t, []state.Operation{statetest.Creation("b")}, s.Interrupted)
	assert.Equal(t, cty.True, s.Outputs["o"].Value)
}

const version1 = `[{"journal":"j","lineage":"l","serial":0,"digest":"0000000000000000000000000000000000000000000000000000000000000000"},` +
	`{"begin":1,"operation":{"create":{"mode":"managed","type":"terraform_data","name":"a"}}},` +
	`{"begin":2,"operation":{"create":{"mode":"managed","type":"terraform_data","name":"b"}}},` +
	`{"set":1,"own":["terraform_data.x"],"inherits":[]},{"set":2,"own":["terraform_data.y"],"inherits":[1]},` +
	`{"dependencies":2,"put":{"mode":"managed","type":"terraform_data","name":"a",` +
	`"provider":"provider[\"terraform.io/builtin/terraform\"]","instances":[{"attributes":{"id":"a"}}]}},{"end":1},` +
	`{"remove":{"mode":"managed","type":"terraform_data","name":"c","index_key":0}},{"output":"o","value":{"value":true,"type":"bool"}}]`

func framed(payload []byte) []byte {
	sum := crc32.Checksum(payload, crc32.MakeTable(crc32.Castagnoli))
	return fmt.Appendf(nil, "corbel journal 1\n%08x %08x %s\n", sum, len(payload), payload)
}

func TestChangeWithoutJSONFormAddsNothing(t *testing.T) {
	w := journal.NewWriter(state.New(), "lineage", nil)
	good := state.Put(statetest.Addr("a"), statetest.Object("a"))
	err := w.Commit(0, []state.Change{good, state.SetOutput("o", &state.Output{Value: cty.PositiveInfinity})})
	assert.ErrorContains(t, err, "output.o cannot be stored")
	assert.Empty(t, recovered(t, w.Take()).Objects)
}

func TestChainCostsTheSameForEachLink(t *testing.T) {
	w := journal.NewWriter(state.New(), "lineage", nil)
	var inherited *state.Dependencies
	for i := range 2000 {
		addr, object := statetest.Addr(fmt.Sprint("r", i)), statetest.Object("id")
		object.Dependencies = inherited
		require.NoError(t, w.Commit(0, []state.Change{state.Put(addr, object)}))
		require.Less(t, len(w.Take()), 600)
		inherited = state.NewDependencies([]state.Dependency{state.On(addr.Instance.Declaration())}, inherited)
	}
}

func FuzzDecode(f *testing.F) {
	f.Add(randomRun(f, 1, 6).log)
	f.Add([]byte(version1))
	f.Fuzz(func(t *testing.T, data []byte) {
		// With a right checksum, the input gets past the framing.
		for _, log := range [][]byte{data, framed(data)} {
			if _, err := journal.Decode(t.Context(), log, keyring.Ring{}); err == nil {
				recovered(t, log)
			}
		}
	})
}
