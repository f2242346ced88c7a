package statefile_test

import (
	"bytes"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	"github.com/corbel-iac/corbel/runtime/internal/state/statefile"
	"github.com/corbel-iac/corbel/runtime/internal/state/statetest"
)

func withInstances(instances string) string {
	return `{"version": 4, "resources": [{"mode": "managed", "type": "a_b", "name": "c",
		"provider": "provider[\"h.io/n/a\"]", "instances": [` + instances + `]}]}`
}

func withOutput(value, kind string) string {
	return `{"version": 4, "outputs": {"o": {"value": ` + value + `, "type": ` + kind + `}}}`
}

func TestRefusalsNameTheCause(t *testing.T) {
	deep := func(open, middle, end string) string {
		return strings.Repeat(open, 200_000) + middle + strings.Repeat(end, 200_000)
	}
	for _, c := range []struct{ content, cause string }{
		{" \n", "truncated"},
		{"{}", `no "version"`},
		{"null", `no "version"`},
		{"[]", "expected object"},
		{"PK\x03\x04", "not valid JSON: line 1"},
		{"\x00\x00\x00", "not valid JSON"},
		{"{\n\"version\": 4,\n<<<<<<< HEAD\n", "not valid JSON: line 3"},
		{`{"version": 4}{"version": 4}`, "not valid JSON"},
		{`{"version": "4"}`, "version: expected number"},
		{`{"version": 4, "serial": -1}`, "serial"},
		{`{"format_version": "1.0", "values": {}}`, `no "version"`},
		{`{"resources": {"of": "another shape"}, "version": 5}`, "format version 5"},
		{`{"version": 3, "backend": {"type": "s3"}}`, "format version 3"},
		{`{"version": 4, "resources": [{"type": "a_b", "name": "c", "instances": [{}]}]}`, "a_b.c has no provider"},
		{withInstances(`{}, {}`), "a_b.c is listed twice"},
		{withInstances(`{"deposed": "abc"}`), "eight characters"},
		{withInstances(`{"index_key": 1.5}`), "index_key"},
		{withInstances(`{"status": "odd"}`), `expected "tainted"`},
		{withInstances(`{"private": "*"}`), "private"},
		{withInstances(`{"attributes": ` + deep(`{"a":`, "1", "}") + `}`), "depth"},
		{withOutput(`"hunter2"`, `"number"`), "not of its type"},
		{withOutput(`1e999999999`, `"number"`), "exponent"},
		{withOutput(`"1e999999999"`, `"number"`), "exponent"},
		{withOutput(`["1e99999999"]`, `["set", "number"]`), "exponent"},
		{withOutput(`"Inf"`, `"number"`), "not of its type"},
		{withOutput(`[]`, deep(`["list",`, `"bool"`, "]")), "depth"},
	} {
		_, err := statefile.Decode([]byte(c.content))
		if assert.ErrorContains(t, err, c.cause, "%.100s", c.content) {
			assert.NotContains(t, err.Error(), "hunter2")
		}
	}
}

func TestEveryTruncationIsRefused(t *testing.T) {
	content := bytes.TrimSpace(sample(t, "opentofu.json"))
	for size := len(content) - 1; size > 0; size -= 1 + (len(content)-size)/16 {
		_, err := statefile.Decode(content[:size])
		require.ErrorContains(t, err, "truncated", size)
	}
}

func TestFilesAsEditorsSaveThem(t *testing.T) {
	content := sample(t, "terraform.json")
	wide, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().Bytes(content)
	require.NoError(t, err)
	want := statetest.Encode(t, decode(t, content))
	for name, variant := range map[string][]byte{
		"byte order mark": append([]byte("\ufeff"), content...),
		"CRLF":            bytes.ReplaceAll(content, []byte("\n"), []byte("\r\n")),
		"UTF-16":          wide,
	} {
		assert.Equal(t, want, statetest.Encode(t, decode(t, variant)), name)
	}

	_, err = statefile.Decode([]byte(withInstances("{\"index_key\": \"caf\xe9\"}")))
	assert.ErrorContains(t, err, "not UTF-8")
}
