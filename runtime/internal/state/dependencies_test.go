package state_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/corbel-iac/corbel/internal/addrs"
	"github.com/corbel-iac/corbel/runtime/internal/state"
)

func on(names ...string) (list []state.Dependency) {
	for _, name := range names {
		list = append(list, state.On(addrs.Declaration{Type: "t", Name: name}))
	}
	return list
}

func TestClosureIsSortedAndHasNoRepeats(t *testing.T) {
	top := state.NewDependencies(on("z", "a", "z"))
	left, right := state.NewDependencies(on("m"), top), state.NewDependencies(on("b", "a"), top, nil)
	diamond := state.NewDependencies(on("c"), left, right)
	assert.Equal(t, "[t.a t.b t.c t.m t.z]", fmt.Sprint(diamond.Closure()))
	assert.True(t, diamond.Equal(state.NewDependencies(on("z", "m", "c", "b", "a"))))
	assert.False(t, diamond.Equal(left))
	assert.Nil(t, state.NewDependencies(nil, nil))
}

func TestDependencyLimit(t *testing.T) {
	var names []string
	for i := range 1000 {
		names = append(names, fmt.Sprint(i))
	}
	set := state.NewDependencies(on(names...))
	sets := slices.Repeat([]*state.Dependencies{set}, state.MaxDependencies/len(names))
	assert.NoError(t, state.CheckDependencies(slices.Values(sets)))
	assert.ErrorIs(t, state.CheckDependencies(slices.Values(append(sets, set))), state.ErrTooManyDependencies)
}
