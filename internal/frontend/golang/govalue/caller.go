package govalue

import (
	"path"
	"runtime"
	"strings"
	"sync"

	"github.com/corbel-iac/corbel/internal/diag"
	"github.com/corbel-iac/corbel/internal/program/expr"
)

var (
	// root is the directory of Corbel's module, as the compiler recorded it.
	root = func() string {
		_, file, _, _ := runtime.Caller(0)
		return path.Join(file, "../../../../..")
	}()
	frontEnd, infraDir = path.Join(root, "internal/frontend/golang"), path.Join(root, "infra")

	// places maps a program counter to its position, which is zero outside the user's code.
	places sync.Map
)

// Caller returns the line of the user's code that is being run.
func Caller() diag.Pos {
	var counters [8]uintptr
	for skip := 2; ; skip += len(counters) {
		found := runtime.Callers(skip, counters[:])
		for _, counter := range counters[:found] {
			if pos := PlaceOf(counter); pos.Line != 0 {
				return pos
			}
		}
		if found < len(counters) {
			return diag.Pos{}
		}
	}
}

func PlaceOf(counter uintptr) diag.Pos {
	if pos, ok := places.Load(counter); ok {
		return pos.(diag.Pos)
	}
	frame, _ := runtime.CallersFrames([]uintptr{counter}).Next()
	pos := diag.Pos{File: frame.File, Line: frame.Line}
	dir := path.Dir(frame.File)
	ours := (dir == frontEnd || path.Dir(dir) == frontEnd || dir == infraDir || dir == infraDir+"/tf") && !strings.HasSuffix(frame.File, "_test.go")
	// The functions of bindings are in these two files, and only pass their arguments on.
	generated := path.Base(frame.File) == "module_gen.go" || path.Base(frame.File) == "provider_gen.go"
	if ours || generated || strings.HasPrefix(frame.Function, "runtime.") || strings.HasPrefix(frame.Function, "internal/") {
		pos = diag.Pos{}
	}
	places.Store(counter, pos)
	return pos
}

// Invalid makes an expression that reports a mistake on the caller's line, once a declaration uses it.
func Invalid(summary, mend string) expr.Expr {
	return &expr.Invalid{Problem: diag.Diagnostic{Pos: Caller(), Summary: summary, Detail: mend}}
}
