package store_test

import (
	"context"
	"fmt"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/corbel-iac/corbel/runtime/internal/keyring"
	"github.com/corbel-iac/corbel/runtime/internal/state"
	"github.com/corbel-iac/corbel/runtime/internal/state/backend"
	"github.com/corbel-iac/corbel/runtime/internal/state/backend/localfile"
	"github.com/corbel-iac/corbel/runtime/internal/state/statetest"
	"github.com/corbel-iac/corbel/runtime/internal/state/store"
)

var sizes = []int{1000, 10_000, 100_000}

// tree returns the objects of a tree of fan-out 10.
func tree(size int) []state.Change {
	changes := make([]state.Change, size)
	for i := range changes {
		changes[i] = put(fmt.Sprint("r", i))
		if parent := changes[max(i-1, 0)/10]; i > 0 {
			own := []state.Dependency{state.On(parent.Addr.Instance.Declaration())}
			changes[i].Object.Dependencies = state.NewDependencies(own, parent.Object.Dependencies)
		}
	}
	return changes
}

func perResource(b *testing.B, size int) {
	b.ReportMetric(float64(b.Elapsed().Microseconds())/float64(b.N*size), "µs/resource")
}

// BenchmarkRun is all that an apply at parallelism 10 asks of the local backend, with every sync.
func BenchmarkRun(b *testing.B) {
	const parallelism = 10
	for _, size := range sizes {
		b.Run(fmt.Sprint(size), func(b *testing.B) {
			changes, writes := tree(size), 0
			for b.Loop() {
				s, d := open(b, b.TempDir())
				session := lock(b, s)
				var workers sync.WaitGroup
				for first := range parallelism {
					workers.Go(func() {
						for i := first; i < size; i += parallelism {
							create(b, session, changes[i])
						}
					})
				}
				workers.Wait()
				require.NoError(b, session.Close())
				writes += d.appends
			}
			perResource(b, size)
			b.ReportMetric(float64(writes)/float64(b.N*size), "syncs/resource")
		})
	}
}

func create(b *testing.B, session *store.Session, change state.Change) {
	intent, err := session.Begin(state.Operation{Action: state.Create, Addr: change.Addr})
	if err == nil {
		err = session.Commit(intent, change)
	}
	assert.NoError(b, err)
}

func BenchmarkRead(b *testing.B) {
	for _, size := range sizes {
		b.Run(fmt.Sprint(size), func(b *testing.B) {
			s, _ := open(b, b.TempDir())
			session := lock(b, s)
			session.Stage(tree(size)...)
			require.NoError(b, session.Close())
			for b.Loop() {
				read(b, s)
			}
			perResource(b, size)
		})
	}
}

// BenchmarkEncryption is a run of 10,000 creates without the wait for each sync, and a read of its state.
func BenchmarkEncryption(b *testing.B) {
	const size = 10_000
	changes := tree(size)
	for name, keys := range map[string]keyring.Ring{"plain": {}, "encrypted": statetest.Keys(b, "main")} {
		b.Run(name, func(b *testing.B) {
			_, err := keys.NewSubkey(b.Context())
			require.NoError(b, err)
			unsynced := statetest.Intercepted{Backend: localfile.Backend{}, Wrap: func(w backend.Writer) backend.Writer { return noJournal{w} }}
			for b.Loop() {
				s, err := store.Open(unsynced, store.Options{Dir: b.TempDir(), Keys: keys})
				require.NoError(b, err)
				session := lock(b, s)
				for _, change := range changes {
					create(b, session, change)
				}
				require.NoError(b, session.Close())
				read(b, s)
			}
		})
	}
}

type noJournal struct{ backend.Writer }

func (noJournal) Append(context.Context, []byte) error { return nil }
