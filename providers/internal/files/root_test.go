//go:build unix

package files_test

import (
	"io/fs"
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/corbel-iac/corbel/internal/diag"
)

func (d driver) link(name, target string) {
	require.NoError(d.t, os.MkdirAll(d.root, 0o755))
	require.NoError(d.t, os.Symlink(target, d.path(name)))
}

func (d driver) mode(name string) fs.FileMode {
	info, err := os.Stat(d.path(name))
	require.NoError(d.t, err)
	return info.Mode().Perm()
}

func TestPathsThatLeaveTheRootAreRefused(t *testing.T) {
	d := start(t)
	d.write("../outside/notes", "precious")
	d.link("up", "../outside")
	d.link("absolute", d.path("../outside"))
	d.link("notes", "../outside/notes")
	d.link("dangling", "../outside/new")

	for _, path := range []string{
		"", ".", "a/..", "..", "../outside/new", "a/../../outside/new", d.path("../outside/new"),
		"up/new", "up/notes", "up/deep/new", "absolute/new", "notes", "dangling",
	} {
		for typeName, args := range map[string]arguments{file: {"path": path, "content": "x"}, directory: {"path": path}} {
			_, problems := d.declare(typeName).plan(args)
			require.Len(t, problems, 1, "%s %q", typeName, path)
			assert.Equal(t, "path", problems[0].Attribute)
			assert.Contains(t, problems[0].Summary, "below the provider's root")

			imported, _ := d.adopt(typeName, path)
			assert.True(t, imported.state.IsNull() || imported.state.GetAttr("id").IsNull(), "imported %s %q", typeName, path)
		}
	}
}

func TestLinkMadeAfterThePlanLeadsNowhere(t *testing.T) {
	d := start(t)
	d.write("../outside/notes", "abc")
	existing, added := d.create(file, arguments{"path": "dir/notes", "content": "abc"}), d.declare(file)
	changes := []struct {
		object *object
		args   arguments
	}{
		{added, arguments{"path": "dir/new", "content": "x"}},
		{existing, arguments{"path": "dir/notes", "content": "x"}},
		{existing, nil},
	}
	var applies []func() diag.List
	for _, c := range changes {
		response, problems := c.object.plan(c.args)
		require.Empty(t, problems)
		applies = append(applies, func() diag.List { return c.object.carryOut(response.Planned, c.args) })
	}

	require.NoError(t, os.RemoveAll(d.path("dir")))
	d.link("dir", "../outside")
	for _, call := range append(applies, existing.refresh) {
		assert.ErrorContains(t, call().Err(), "escapes")
	}
	assert.Equal(t, []string{"notes"}, d.list("../outside"))
	assert.Equal(t, "abc", d.read("../outside/notes"))
}

func TestLinksWithinTheRoot(t *testing.T) {
	d := start(t)
	d.write("real/notes", "precious")
	d.link("current", "real")
	d.create(file, arguments{"path": "current/a", "content": "abc"})
	assert.Equal(t, "abc", d.read("real/a"))

	// A link in a file's place is not the file: neither it nor its target is touched.
	args := arguments{"path": "b", "content": "abc"}
	f := d.create(file, args)
	require.NoError(t, os.Remove(d.path("b")))
	d.link("b", "real/notes")
	require.Empty(t, f.apply(nil))
	assert.ErrorContains(t, f.apply(args).Err(), "another kind")
	assert.Equal(t, "precious", d.read("b"))

	d.link("../link to root", d.root)
	startIn(t, d.path("../link to root")).create(file, arguments{"path": "c", "content": "abc"})
	assert.Equal(t, "abc", d.read("c"))
}

func TestModes(t *testing.T) {
	d := start(t)
	for typeName, args := range map[string]arguments{file: {"path": "f", "content": "abc"}, directory: {"path": "d"}} {
		name := args["path"]
		args["mode"] = "777" // more than a umask lets through
		o := d.create(typeName, args)
		assert.Equal(t, fs.FileMode(0o777), d.mode(name))
		assert.True(t, o.settled(args))

		require.NoError(t, os.Chmod(d.path(name), 0o750))
		assert.False(t, o.settled(args))
		assert.Equal(t, "0750", o.get("mode"))

		args["mode"] = "0700"
		response, _ := o.plan(args)
		assert.True(t, response.Planned.State.IsWhollyKnown(), "what is built on the checksum must not change")
		require.Empty(t, o.apply(args))
		assert.Equal(t, fs.FileMode(0o700), d.mode(name))

		delete(args, "mode")
		assert.True(t, o.settled(args))
	}

	f, _ := d.adopt(file, "f")
	require.Empty(t, f.apply(arguments{"path": "f", "content": "new"}))
	assert.Equal(t, fs.FileMode(0o700), d.mode("f"), "new content keeps the mode")
}
