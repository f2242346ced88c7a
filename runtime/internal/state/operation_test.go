package state_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/corbel-iac/corbel/internal/addrs"
	"github.com/corbel-iac/corbel/runtime/internal/state"
)

func TestInterruptedCreateSaysHowToImport(t *testing.T) {
	addr := addrs.Resource{Module: "module.m", Type: "a_b", Name: "c"}.Instance(addrs.StringKey("it's")).Current()
	s := state.New()
	s.Interrupt(state.Operation{Action: state.Create, Addr: addr}, state.Operation{Action: state.Delete, Addr: addr})
	s.Interrupt(state.Operation{Action: state.Create, Addr: addr})
	warnings := s.Warnings()
	if assert.Len(t, warnings, 2) {
		assert.Contains(t, warnings[0].Error(), `import 'module.m.a_b.c["it'\''s"]' ID`)
		assert.Contains(t, warnings[1].Summary, "deleting "+addr.String())
	}
}
