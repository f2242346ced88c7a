package statetest

import (
	"context"
	"errors"
	"io"
	"regexp"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/zclconf/go-cty/cty"

	"github.com/corbel-iac/corbel/internal/diag"
	"github.com/corbel-iac/corbel/internal/encryption"
	"github.com/corbel-iac/corbel/runtime/internal/keyring"
	"github.com/corbel-iac/corbel/runtime/internal/state"
	"github.com/corbel-iac/corbel/runtime/internal/state/backend"
	"github.com/corbel-iac/corbel/runtime/internal/state/store"
)

// Plain is the name that Keys takes for no key.
const Plain = ""

// Keys is a ring of passphrases that are quick to derive, by their names.
func Keys(t testing.TB, names ...string) keyring.Ring {
	t.Helper()
	var keys []encryption.Key
	for _, name := range names {
		key := encryption.NewKey(encryption.Passphrase, name, map[string]cty.Value{
			"passphrase": cty.StringVal("the passphrase of " + name), "iterations": cty.NumberIntVal(200_000), "hash_function": cty.StringVal("sha256"),
		})
		if name == Plain {
			key = encryption.NoKey
		}
		keys = append(keys, key)
	}
	var c encryption.Config
	target, problems := c.Declare(diag.Pos{}, keys)
	require.Empty(t, problems)
	c.State = target
	ring, err := keyring.NewSet(c, "").State()
	require.NoError(t, err)
	return ring
}

func (b bench) under(keys keyring.Ring) bench {
	b.keys = keys
	return b.in("")
}

var errCut = errors.New("the run ends here")

// cutShort is a writer that makes a number of changes and no more, as if its process were killed.
type cutShort struct {
	backend.Writer
	left *int
}

func (c cutShort) spend() error {
	if *c.left--; *c.left < 0 {
		return errCut
	}
	return nil
}

func (c cutShort) RewriteBackups(ctx context.Context, rewrite backend.Rewrite) error {
	return c.Writer.RewriteBackups(ctx, func(name string, content []byte) ([]byte, error) {
		content, err := rewrite(name, content)
		if content != nil && c.spend() != nil {
			return nil, errCut
		}
		return content, err
	})
}

func (c cutShort) WriteState(ctx context.Context, write func(io.Writer) error) error {
	if err := c.spend(); err != nil {
		return err
	}
	return c.Writer.WriteState(ctx, write)
}

func (c cutShort) RemoveJournal(ctx context.Context) error {
	if err := c.spend(); err != nil {
		return err
	}
	return c.Writer.RemoveJournal(ctx)
}

// editKeptAs removes an object, and returns the tag of the backup that this makes.
func (b bench) editKeptAs(name string) (tag string) {
	noticed, err := store.Open(b.Backend, store.Options{Dir: b.Dir, Keys: b.keys, Notice: func(line string) {
		tag = regexp.MustCompile(`\d{8}T[\d.]+Z`).FindString(line)
	}})
	require.NoError(b, err)
	session, err := noticed.Lock(b.Context(), applying)
	require.NoError(b, err)
	require.NoError(b, session.Edit(state.Remove(Addr(name))))
	require.NoError(b, session.Close())
	require.NotEmpty(b, tag)
	return tag
}

// keysChangeWithoutLoss turns encryption on and then rotates, each time over a pending journal, and with a kill after every write.
func keysChangeWithoutLoss(b bench) {
	b.apply("kept", "edited")
	tag, want := b.editKeptAs("edited"), []string{"kept"}
	for _, change := range [][2]string{{"first", Plain}, {"second", "first"}} {
		b.crash("made_before_"+change[0], "unfinished")
		want = append(want, "made_before_"+change[0])
		b = b.under(Keys(b, change[:]...))
		for kills := 0; ; kills++ {
			left := 1
			session, err := b.intercepted(func(w backend.Writer) backend.Writer { return cutShort{w, &left} }).Lock(b.Context(), applying)
			require.Equal(b, want, Names(b.read()))
			if err == nil {
				require.NoError(b, session.Close())
				require.GreaterOrEqual(b, kills, 3, "two backups, the state and the journal each take a write")
				break
			}
			require.ErrorIs(b, err, errCut)
		}
		b = b.under(Keys(b, change[0]))
		content, log := b.stored()
		assert.Empty(b, log)
		for _, file := range [][]byte{content, b.Backup(""), b.Backup(tag)} {
			assert.NotContains(b, string(file), "terraform_data")
			opened, err := b.keys.OpenState(b.Context(), file)
			require.NoError(b, err)
			assert.Contains(b, string(opened.Content), `"kept"`)
		}
	}
	b.crash("last", "unfinished")
	_, log := b.stored()
	assert.NotContains(b, string(log), "terraform_data")
	assert.Contains(b, Names(b.read()), "last")
	b.under(Keys(b, "first")).refuses("a key must keep its name")
	b.under(keyring.Ring{}).refuses("gives a key")
}
