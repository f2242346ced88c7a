package diff

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestOnlyWhitespaceInJSONIsCalledSo(t *testing.T) {
	for _, c := range [][3]string{
		{`{"v":1.10}`, `{"v":1.1}`, `"{\"v\":1.10}" -> "{\"v\":1.1}"`},
		{`[1.0,"a"]`, `[1,"b"]`, `"[1.0,\"a\"]" -> "[1,\"b\"]"`},
		{`[1e3,1000]`, `[1000,1e3]`, `"[1e3,1000]" -> "[1000,1e3]"`},
		{`["\u003c"]`, `["<"]`, `"[\"\\u003c\"]" -> "[\"<\"]"`},
		{`["\u003c",1]`, `["<",2]`, "jsonencode(\n"},
		{`{"a":1,"b":2}`, `{"b":2,"a":1}`, "# the order of keys changes"},
		{`{"a":1.10}`, `{ "a": 1.10 }`, "# whitespace changes"},
	} {
		assert.Contains(t, update(t, attrs{"policy": str(c[0])}, attrs{"policy": str(c[1])}), c[2])
	}
}
