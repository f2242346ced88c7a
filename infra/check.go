package infra

import (
	"fmt"

	"github.com/corbel-iac/corbel/internal/frontend/golang/govalue"
)

// Errorf reports a mistake that the program has found, such as in a component's inputs. The message
// has the line of this call and those that led to it. Errorf returns, and no command will go on.
func (s *Scope) Errorf(format string, args ...any) { s.open().Fail(fmt.Errorf(format, args...)) }

// Assert stops the plan with the message, and with the lines that [Scope.Errorf] gives, unless the condition
// holds. What a plan cannot decide is decided at the end of the apply. To hold a resource back, use [Precondition].
func Assert[M Text](s *Scope, holds Bool, message M) {
	s.open().Check(nil, govalue.Needed("Assert", holds), govalue.Needed("Assert", message))
}

// Check is an [Assert] that only warns, as a check block does in HCL.
func Check[M Text](s *Scope, name string, holds Bool, message M) {
	s.open().Check(&name, govalue.Needed("Check", holds), govalue.Needed("Check", message))
}
