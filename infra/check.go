package infra

import "fmt"

// Errorf reports a mistake that the program has found, such as in a component's inputs. The message
// has the line of this call and those that led to it. Errorf returns, and no command will go on.
func (s *Scope) Errorf(format string, args ...any) { s.open().Fail(fmt.Errorf(format, args...)) }
