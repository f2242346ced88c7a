package addrs

import (
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

func TestStepsGiveBackAnyKey(t *testing.T) {
	awkward := rapid.SampledFrom([]string{`"`, `\`, "]", "[", ".module.x", "${", "%{", "\n", "7", "é"})
	keys := rapid.OneOf(
		rapid.Just(NoKey),
		rapid.Map(rapid.IntRange(0, 1000), IntKey),
		rapid.Custom(func(t *rapid.T) Key {
			return StringKey(awkward.Draw(t, "a") + awkward.Draw(t, "b") + awkward.Draw(t, "c"))
		}),
	)
	rapid.Check(t, func(t *rapid.T) {
		var module Module
		var call Call
		for i, key := range rapid.SliceOfN(keys, 1, 4).Draw(t, "keys") {
			name, parent := rapid.SampledFrom([]string{"a", "module", "b-c"}).Draw(t, "name"), module
			module, call = module.Child(name, key), call.Child(name)
			steps := module.Steps()
			require.Len(t, steps, i+1)
			require.Equal(t, Step{name, module, parent.Child(name, NoKey)}, steps[i])
			require.Equal(t, key, steps[i].Key())
			require.Equal(t, parent, module.Parent())
			require.Equal(t, call, module.Call())
			require.Equal(t, module, parent.Join(module.Below(parent)))
		}
		parsed, err := ParseModule(string(module))
		require.NoError(t, err)
		require.Equal(t, module, parsed)
	})
}
