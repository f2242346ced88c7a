package infra_test

import (
	"encoding/json"
	"log/slog"
	"net"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/corbel-iac/corbel/infra"
	"github.com/corbel-iac/corbel/synth"
	"github.com/corbel-iac/corbel/synth/synthtest"
)

type neverSet struct{ N int }

func (*neverSet) IsZero() bool { return true }

func TestGoValuesAreEncodedAsByEncodingJSON(t *testing.T) {
	type Left struct {
		ID     int `json:"left_id"`
		Hidden int
		Tied   int
	}
	type Right struct {
		ID    int `json:"right_id"`
		Other int `json:"Tied"`
	}
	type Count int
	type blob []byte
	g := synthtest.Synth(t, func(*infra.Scope) {})
	for _, v := range []any{
		blob("bytes"), [2]byte{1, 2}, net.IPv4(10, 0, 0, 1), 90 * time.Second, map[slog.Level]slog.Level{slog.LevelWarn: slog.LevelInfo},
		struct {
			Left
			*Right
			*Count
			Hidden string
		}{Left{1, 2, 3}, &Right{4, 5}, new(Count(6)), "outer"},
		struct {
			Text    string      `json:",string"`
			Pointer *int        `json:",string"`
			Nil     *int        `json:",string"`
			Level   slog.Level  `json:",string"`
			Digits  json.Number `json:",string"`
			Boxed   any         `json:"boxed"`
		}{"a", new(1), nil, slog.LevelWarn, "1.50", 2},
		struct {
			When  time.Time `json:",omitzero"`
			Never neverSet  `json:",omitzero"`
		}{time.Time{}.In(time.FixedZone("", 0)), neverSet{1}},
	} {
		want, err := json.Marshal(v)
		require.NoError(t, err)
		assert.JSONEq(t, string(want), synthtest.Value(g, infra.JSONEncode(v)))
	}
}

func TestMistakesInTextsAreFoundAtOnce(t *testing.T) {
	name := map[string]any{"name": "a"}
	for want, value := range map[string]infra.String{
		"line 2 of the template: there is no value called \"naem\"\n  Did you mean \"name\"?": infra.Template("#!/bin/sh\necho ${naem}", name),
		"write $${HOME} for the text ${HOME}":                                                 infra.Template("cd ${HOME}", name),
		"line 3 of the template: unexpected end of template":                                  infra.Template("\n\n%{ if name }", name),
		`"a b" cannot be the name of a template's value`:                                      infra.Template("", map[string]any{"a b": 1}),
		"Use infra.ReplaceRegex":                                                              infra.Replace(infra.Str("a"), "/[a-z]+/", ""),
		"missing closing )":                                                                   infra.ReplaceRegex(infra.Str("a"), "(", ""),
	} {
		_, err := synth.Synth(func(s *infra.Scope) { infra.Export(s, "v", value) })
		assert.ErrorContains(t, err, "values_test.go:")
		assert.ErrorContains(t, err, want)
	}
}
