package golang

import (
	"runtime"
	"strconv"
	"strings"

	"github.com/corbel-iac/corbel/internal/diag"
	"github.com/corbel-iac/corbel/internal/frontend/golang/govalue"
	"github.com/corbel-iac/corbel/internal/program"
	"github.com/corbel-iac/corbel/internal/program/expr"
)

// Fail reports a mistake that the program itself has found.
func (s *Scope) Fail(err error) {
	summary, detail, _ := strings.Cut(err.Error(), "\n")
	s.program.report(diag.Errorf(govalue.Caller(), "%s", summary).On(string(s.module.Addr), "").Mend("%s", strings.TrimSpace(detail+"\n"+calledFrom())))
}

// calledFrom names the lines that led to the one that Caller gives, nearest first. It is empty in the program's own function.
func calledFrom() string {
	const most = 4
	var counters [64]uintptr
	var lines []string
	for _, counter := range counters[:runtime.Callers(2, counters[:])] {
		if frame, _ := runtime.CallersFrames([]uintptr{counter}).Next(); strings.HasSuffix(frame.Function, "golang.(*Program).call") {
			break
		}
		if pos := govalue.PlaceOf(counter); pos.Line != 0 {
			lines = append(lines, pos.String())
		}
	}
	// The first is Caller's, and the last is in the function that runs the program.
	if len(lines) <= 2 {
		return ""
	}
	return "Called from " + strings.Join(lines[1:min(len(lines)-1, 1+most)], ", from ") + "."
}

// Check declares a condition. One without a name is fatal.
func (s *Scope) Check(name *string, holds, message expr.Expr) {
	p, pos := s.program, s.declare("a check")
	check := &program.Check{Pos: pos, Module: s.module, Fatal: name == nil, CalledFrom: calledFrom()}
	if check.Fatal {
		check.Name = strconv.Itoa(len(p.config.Checks) + 1)
	} else {
		check.Name = *name
		p.checkName(pos, "a check", check.Name)
	}
	check.Asserts = []program.Condition{{Holds: p.closed(holds, pos), Message: p.closed(message, pos), Pos: pos}}
	p.config.Checks = append(p.config.Checks, check)
}
