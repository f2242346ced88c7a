package infra_test

import (
	"log/slog"
	"net/netip"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/corbel-iac/corbel/infra"
	"github.com/corbel-iac/corbel/synth"
)

type tier struct {
	Name string `corbel:",required"`
	Size uint8
}

type settings struct {
	tier
	VpcCIDR netip.Prefix
	Level   slog.Level
	Grace   time.Duration `json:"grace_period,omitempty"`
	Ratio   float64
	Limit   *int
	Zones   []string
	Tiers   map[string]tier
	Extra   map[string]any
}

func settingOf[T any](fallback T, given any) (value T, err error) {
	_, err = synth.Synth(func(s *infra.Scope) { value = infra.SettingOr(s, "x", fallback, "") }, synth.Settings(map[string]any{"x": given}))
	return value, err
}

func TestASettingIsThePlainValueThatWasGiven(t *testing.T) {
	want := settings{
		tier{"a", 3}, netip.MustParsePrefix("10.0.0.0/16"), slog.LevelWarn, 90 * time.Second, 0.1, new(0), []string{"a", "1"},
		map[string]tier{"web": {Name: "w"}}, map[string]any{"n": []any{1.5, "x", nil}},
	}
	for _, given := range []any{want, map[string]any{
		"name": "a", "size": "3", "vpc_cidr": "10.0.0.0/16", "level": "warn", "grace_period": "1m30s", "ratio": 0.1, "limit": 0,
		"zones": []any{"a", 1}, "tiers": map[string]any{"web": map[string]any{"name": "w"}}, "extra": want.Extra,
	}} {
		got, err := settingOf(settings{}, given)
		require.NoError(t, err)
		assert.Equal(t, want, got)
	}
}

func TestFieldsThatAreLeftOutKeepTheDefault(t *testing.T) {
	fallback := settings{Ratio: 2, Limit: new(1), Zones: []string{"a", "b"}, Tiers: map[string]tier{"db": {}}}
	got, err := settingOf(fallback, map[string]any{"name": "n", "limit": 7, "zones": []string{"c"}, "tiers": map[string]any{}})
	require.NoError(t, err)
	assert.Equal(t, settings{tier: tier{Name: "n"}, Ratio: 2, Limit: new(7), Zones: []string{"c"}, Tiers: map[string]tier{}}, got)
	assert.Equal(t, settings{Ratio: 2, Limit: new(1), Zones: []string{"a", "b"}, Tiers: map[string]tier{"db": {}}}, fallback)
}

func TestAWrongSettingNamesItsLineAndItsPart(t *testing.T) {
	for want, given := range map[string]map[string]any{
		`no field "zone"`:                             {"zone": "a"},
		`size: the value is not a valid uint8`:        {"size": 256},
		`uint8: value must be a whole number`:         {"size": 1.5},
		`ratio: the value is not a valid float64`:     {"ratio": "1e999999"},
		`vpc_cidr: the value is not a valid netip`:    {"vpc_cidr": "10.0.0.0"},
		`such as "30s"`:                               {"grace_period": 30},
		`zones: the value must be a list`:             {"zones": "a"},
		`zones[1]: the value must not be null`:        {"zones": []any{"a", nil}},
		`tiers["db"]: the field "name" is required`:   {"tiers": map[string]any{"db": map[string]any{}}},
		`tiers: the value must be an object, such as`: {"tiers": 1},
	} {
		given["name"] = "n"
		_, err := settingOf(settings{}, given)
		require.ErrorContains(t, err, want)
		assert.Regexp(t, `^environment_test.go:\d+: setting x: `, err.Error())
	}
}

func TestSettingsThatCannotBe(t *testing.T) {
	type tree struct{ Children []tree }
	for want, declare := range map[string]func(*infra.Scope){
		"has no value while the program runs": func(s *infra.Scope) { infra.SettingOr(s, "x", infra.Str("a"), "") },
		"holds itself":                        func(s *infra.Scope) { infra.Setting[tree](s, "x", "") },
		"belongs in the root scope":           func(s *infra.Scope) { infra.SettingOr(s.Module("m"), "x", 1, "") },
		"the variable x is already declared": func(s *infra.Scope) {
			infra.SettingOr(s, "x", 1, "")
			infra.Variable(s, "x", infra.Var[infra.Number]{})
		},
	} {
		_, err := synth.Synth(declare)
		assert.ErrorContains(t, err, want)
	}
}

func TestAMissingSettingHidesWhatFollowsFromIt(t *testing.T) {
	_, err := synth.Synth(func(s *infra.Scope) { s.Module(infra.Setting[[]string](s, "zones", "")[0]) })
	require.ErrorContains(t, err, "setting zones: the setting has no value")
	assert.NotContains(t, err.Error(), "panicked")
}
