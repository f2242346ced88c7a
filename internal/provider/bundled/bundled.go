// Package bundled lists the providers that are compiled into this program, and
// serves one of them when the program was started for that. It does not import
// the framework that they are written with.
package bundled

import (
	"cmp"
	"fmt"
	"net/url"
	"os"
	"runtime"
	"slices"
	"strings"

	"github.com/corbel-iac/corbel/internal/addrs"
	"github.com/corbel-iac/corbel/internal/diag"
	"golang.org/x/mod/semver"
)

// Provider is a provider that this program can serve. It has no lock entry.
type Provider struct {
	// Source always has a host.
	Source  addrs.Source
	Version string
	// Package is the import path of the Go package that registered it, at Pos.
	Package string
	Pos     diag.Pos

	serve func(addrs.Source) error
}

// Serve makes this process the provider, until its client ends it.
func (p Provider) Serve() error { return p.serve(p.Source) }

// registered changes only while packages are initialised.
var registered []Provider

// Register records a provider on behalf of its caller's caller. If this process
// was started to be that provider, it calls serve and then exits. A mistake
// ends the program too, since an init function has nobody to return it to.
func Register(source, version string, serve func(addrs.Source) error) {
	stack := callers()
	p, err := check(source, version, stack)
	if err != nil {
		fmt.Fprintln(os.Stderr, "Error:", err)
		os.Exit(1)
	}
	p.serve = serve
	registered = append(registered, p)
	playRole(p)
}

func check(text, version string, stack []runtime.Frame) (Provider, error) {
	pos := diag.Pos{File: stack[0].File, Line: stack[0].Line}
	source, err := addrs.ParseSource(text)
	if err != nil {
		return Provider{}, diag.Errorf(pos, "%v", err)
	}
	if semver.Canonical("v"+version) != "v"+version {
		return Provider{}, diag.Errorf(pos, "%q is not a version such as 1.0.0", version)
	}
	if earlier, ok := Lookup(source); ok {
		return Provider{}, diag.Errorf(pos, "provider %s is already registered at %s", source, earlier.Pos).
			Mend("Register each provider once, under a source of its own.")
	}
	if slices.ContainsFunc(stack, runsAfterInit) {
		return Provider{}, diag.Errorf(pos, "provider %s is registered too late", source).
			Mend("Move this call into an init function: the provider's process runs neither main nor tests.")
	}
	source.Host = cmp.Or(source.Host, addrs.OpenTofuHost)
	return Provider{Source: source, Version: version, Package: packageOf(stack[0].Function), Pos: pos}, nil
}

func runsAfterInit(frame runtime.Frame) bool {
	return frame.Function == "main.main" || strings.HasPrefix(frame.Function, "testing.")
}

// callers returns the stack from the caller of Register's caller outwards.
func callers() []runtime.Frame {
	counters := make([]uintptr, 64)
	frames := runtime.CallersFrames(counters[:runtime.Callers(4, counters)])
	var stack []runtime.Frame
	for more := true; more; {
		var frame runtime.Frame
		frame, more = frames.Next()
		stack = append(stack, frame)
	}
	return stack
}

// packageOf reads a symbol, in which the dots of a path's last element are escaped.
func packageOf(function string) string {
	slash := strings.LastIndex(function, "/") + 1
	last, _, _ := strings.Cut(function[slash:], ".")
	if plain, err := url.PathUnescape(last); err == nil {
		last = plain
	}
	return function[:slash] + last
}

// Lookup finds the bundled provider that a source names.
func Lookup(source addrs.Source) (Provider, bool) {
	at := slices.IndexFunc(registered, func(p Provider) bool { return p.Source.Matches(source) })
	if at < 0 {
		return Provider{}, false
	}
	return registered[at], true
}

// All lists the bundled providers, ordered by source.
func All() []Provider {
	return slices.SortedFunc(slices.Values(registered), func(a, b Provider) int {
		return cmp.Compare(a.Source.String(), b.Source.String())
	})
}
