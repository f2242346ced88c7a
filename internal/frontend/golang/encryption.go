package golang

import (
	"github.com/corbel-iac/corbel/internal/diag"
	"github.com/corbel-iac/corbel/internal/encryption"
	"github.com/corbel-iac/corbel/internal/frontend/golang/govalue"
)

// Encrypt sets the keys of the state and of saved plans. The first one writes.
func (s *Scope) Encrypt(keys []encryption.Key) {
	pos, c := s.declareAtRoot("encryption", "A program has one state. Call Encrypt with the root scope."), &s.program.config.Encryption
	if first := c.Pos; first != (diag.Pos{}) {
		s.program.report(diag.Errorf(pos, "encryption is already set at %s", first).Mend("Remove one of them. An earlier key can be a fallback."))
	}
	c.Pos, c.State = pos, s.DeclareKeys(keys)
	c.Plan = c.State
}

// DeclareKeys returns the target that reads with any of the keys.
func (s *Scope) DeclareKeys(keys []encryption.Key) encryption.Target {
	target, problems := s.program.config.Encryption.Declare(govalue.Caller(), keys)
	s.program.problems = append(s.program.problems, problems...)
	return target
}
