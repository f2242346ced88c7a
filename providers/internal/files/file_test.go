package files_test

import (
	"encoding/base64"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/zclconf/go-cty/cty"

	"github.com/corbel-iac/corbel/internal/diag"
)

// abcChecksum is the first test vector of the SHA-256 standard.
const abcChecksum = "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad"

func TestFileIsCreatedUpdatedAndDeleted(t *testing.T) {
	d := start(t)
	args := arguments{"path": "./etc/café app.conf", "content": "abc"}
	f := d.create(file, args)
	assert.Equal(t, "abc", d.read("etc/café app.conf"))
	assert.Equal(t, abcChecksum, f.get("checksum"))
	assert.Equal(t, "etc/café app.conf", f.get("id"))
	assert.Equal(t, filepath.ToSlash(d.root)+"/etc/café app.conf", f.get("full_path"))
	assert.True(t, f.state.GetAttr("size").RawEquals(cty.NumberIntVal(3)))
	assert.True(t, f.settled(args))

	for _, content := range []string{"", "\ufeffone\r\ntwo ${x}\x00"} {
		args["content"] = content
		require.Empty(t, f.apply(args))
		assert.Equal(t, content, d.read("etc/café app.conf"))
		assert.NotEqual(t, abcChecksum, f.get("checksum"))
		assert.True(t, f.settled(args))
	}

	require.Empty(t, f.apply(nil))
	assert.Empty(t, d.list("etc"))
}

func TestChangesByHandAreSeenAndUndone(t *testing.T) {
	d := start(t)
	args := arguments{"path": "a", "content": "abc"}
	f := d.create(file, args)
	for byHand, readBack := range map[string]cty.Value{
		"edited":                      cty.StringVal("edited"),
		"\xff\xfe":                    cty.NullVal(cty.String),
		"e\u0301":                     cty.NullVal(cty.String),
		strings.Repeat("x", 16<<20+1): cty.NullVal(cty.String),
	} {
		d.write("a", byHand)
		assert.False(t, f.settled(args))
		assert.True(t, f.state.GetAttr("content").RawEquals(readBack))
		assert.True(t, f.state.GetAttr("content_base64").IsNull(), "content may be a secret, and content_base64 not marked as one")
		require.Empty(t, f.apply(args))
		assert.Equal(t, "abc", d.read("a"))
	}

	stale := *f
	require.NoError(t, os.RemoveAll(d.root))
	require.Empty(t, f.refresh())
	assert.True(t, f.state.IsNull())
	assert.Empty(t, stale.apply(nil), "deleting what is gone")
	require.Empty(t, f.apply(args))
	assert.Equal(t, "abc", d.read("a"))
}

func TestImportLeavesNothingToChange(t *testing.T) {
	d := start(t)
	encode := func(content string) string { return base64.StdEncoding.EncodeToString([]byte(content)) }
	for content, args := range map[string]arguments{
		"text\r\n": {"path": "in/a", "content": "text\r\n"},
		"":         {"path": "in/a", "content": ""},
		"\xff\x00": {"path": "in/a", "content_base64": encode("\xff\x00")},
		"e\u0301":  {"path": "in/a", "content_base64": encode("e\u0301")},
	} {
		d.write("in/a", content)
		f, problems := d.adopt(file, "./in//a")
		require.Empty(t, problems)
		assert.True(t, f.settled(args), "%q", content)
	}

	absent, problems := d.adopt(file, "absent")
	require.Empty(t, problems)
	assert.True(t, absent.state.IsNull())
}

func TestOnlyAnotherPlaceForcesReplacement(t *testing.T) {
	d := start(t)
	f := d.create(file, arguments{"path": "a", "content_base64": "/wA="})
	assert.Equal(t, "\xff\x00", d.read("a"))

	response, problems := f.plan(arguments{"path": "b", "content_base64": "/wA="})
	require.Empty(t, problems)
	assert.Len(t, response.RequiresReplace, 1)

	respelled := arguments{"path": "./a", "content_base64": "/wA="}
	require.Empty(t, f.apply(respelled))
	assert.True(t, f.settled(respelled))
}

func TestCreateNeverOverwrites(t *testing.T) {
	d := start(t)
	d.write("notes", "precious")
	d.write("folder/inner", "precious")
	f := d.declare(file)
	assert.ErrorContains(t, f.apply(arguments{"path": "notes", "content": "new"}).Err(), "import it")
	assert.ErrorContains(t, f.apply(arguments{"path": "folder", "content": "new"}).Err(), "another kind")
	assert.ErrorContains(t, f.apply(arguments{"path": "notes/below", "content": "new"}).Err(), "Cannot create the file")
	assert.Equal(t, "precious", d.read("notes"))
	assert.Equal(t, []string{"folder", "notes"}, d.list("."))

	assert.Empty(t, f.apply(arguments{"path": "notes", "content": "precious"}), "an interrupted create can be repeated")
}

func TestRenamedResourceKeepsItsPath(t *testing.T) {
	for typeName, args := range map[string]arguments{file: {"path": "a", "content": "abc"}, directory: {"path": "a"}} {
		d := start(t)
		old := d.create(typeName, args)
		deletion, problems := old.plan(nil)
		require.Empty(t, problems)

		renamed := d.create(typeName, args)
		require.Empty(t, old.carryOut(deletion.Planned, nil))
		assert.Equal(t, []string{"a"}, d.list("."))

		require.Empty(t, renamed.apply(nil))
		assert.Empty(t, d.list("."))
	}
}

func TestStrangerBelowANewRootIsLeftAlone(t *testing.T) {
	args := arguments{"path": "a", "content": "abc"}
	before, after := start(t), start(t)
	f := before.create(file, args)
	f.driver = after

	after.write("a", "abc")
	moved := *f
	assert.True(t, moved.settled(args), "the file moved along with its root")

	after.write("a", "a stranger's")
	updated, deleted := *f, *f
	assert.ErrorContains(t, updated.apply(arguments{"path": "a", "content": "new"}).Err(), "other content")
	for _, problems := range []diag.List{deleted.apply(nil), f.refresh()} {
		require.Len(t, problems, 1)
		assert.Equal(t, diag.Warning, problems[0].Severity)
		assert.Contains(t, problems[0].Detail, filepath.ToSlash(before.path("a")))
	}
	assert.True(t, f.state.IsNull())
	assert.Equal(t, "a stranger's", after.read("a"))
}

func TestFilesShareNewParents(t *testing.T) {
	d := start(t)
	var group sync.WaitGroup
	for i := range 20 {
		f := d.declare(file)
		group.Go(func() { assert.Empty(t, f.apply(arguments{"path": fmt.Sprint("a/b/c/", i), "content": "abc"})) })
	}
	group.Wait()
	assert.Len(t, d.list("a/b/c"), 20)
}

func TestBadArgumentsNameTheirAttribute(t *testing.T) {
	f := start(t).declare(file)
	for _, c := range []struct {
		args               arguments
		attribute, summary string
	}{
		{arguments{"path": "a"}, "content", "exactly one"},
		{arguments{"path": "a", "content": "", "content_base64": ""}, "content", "exactly one"},
		{arguments{"path": "a", "content_base64": "%"}, "content_base64", "Base64"},
		{arguments{"path": "a", "content": "", "mode": "rw-"}, "mode", "not valid"},
		{arguments{"path": "a", "content": "", "mode": "4755"}, "mode", "not valid"},
	} {
		problems := f.apply(c.args)
		require.Len(t, problems, 1, c.args)
		assert.Equal(t, c.attribute, problems[0].Attribute)
		assert.Contains(t, problems[0].Summary, c.summary)
	}
	assert.NoDirExists(t, f.root)
	assert.ErrorContains(t, launch(t).Configure(t.Context(), rootConfig(cty.StringVal(""))).Err(), "root is empty")
}

func TestUnknownRootPlansButNeverWrites(t *testing.T) {
	d := driver{t: t, provider: launch(t)}
	require.Empty(t, d.provider.Configure(t.Context(), rootConfig(cty.UnknownVal(cty.String))))
	f, args := d.declare(file), arguments{"path": "a", "content": "abc"}
	response, problems := f.plan(args)
	require.Empty(t, problems)
	assert.ErrorContains(t, f.carryOut(response.Planned, args).Err(), "not known yet")
}
