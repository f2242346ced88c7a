// Package diag collects problems so that users see all of them at once, each
// with the place in their own code that caused it.
package diag

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

// Severity tells whether a problem stops the run.
type Severity uint8

// The severities.
const (
	Error Severity = iota
	Warning
)

func (s Severity) String() string {
	if s == Warning {
		return "Warning"
	}
	return "Error"
}

// Pos is a line in a user's file. The zero value means no place.
type Pos struct {
	File string
	Line int
	// Column is known only in loaded HCL.
	Column int
}

// IsHCL tells the position of what was loaded from that of what Go declares.
func (p Pos) IsHCL() bool { return p.Column > 0 }

// String spells the position as FILE:LINE, relative to the working directory if it is below it.
func (p Pos) String() string {
	file := p.File
	if dir, err := os.Getwd(); err == nil {
		if relative, err := filepath.Rel(dir, file); err == nil && filepath.IsLocal(relative) {
			file = relative
		}
	}
	if p.Line == 0 {
		return file
	}
	return file + ":" + strconv.Itoa(p.Line)
}

// Diagnostic is one problem. None of its text may hold a secret.
type Diagnostic struct {
	Severity Severity
	// Summary says what is wrong, in one line.
	Summary string
	// Detail says how to mend it.
	Detail string
	Pos    Pos
	// Address names the resource, provider, variable or output concerned.
	Address string
	// Attribute is a path within it, such as ingress[0].from_port.
	Attribute string
}

// Errorf makes an error whose summary is formatted.
func Errorf(pos Pos, format string, args ...any) Diagnostic {
	return Diagnostic{Pos: pos, Summary: fmt.Sprintf(format, args...)}
}

// Warnf makes a warning whose summary is formatted.
func Warnf(pos Pos, format string, args ...any) Diagnostic {
	return Diagnostic{Severity: Warning, Pos: pos, Summary: fmt.Sprintf(format, args...)}
}

// Mend returns d with the way to mend it.
func (d Diagnostic) Mend(format string, args ...any) Diagnostic {
	d.Detail = fmt.Sprintf(format, args...)
	return d
}

// On returns d with its subject.
func (d Diagnostic) On(address, attribute string) Diagnostic {
	d.Address, d.Attribute = address, attribute
	return d
}

// Error spells the problem as "FILE:LINE: ADDRESS: ATTRIBUTE: SUMMARY", with the detail indented below.
func (d Diagnostic) Error() string {
	parts := slices.DeleteFunc([]string{d.Pos.String(), d.Address, d.Attribute, d.Summary},
		func(part string) bool { return part == "" })
	text := strings.Join(parts, ": ")
	if d.Detail != "" {
		text += "\n  " + strings.ReplaceAll(d.Detail, "\n", "\n  ")
	}
	return text
}

// List is any number of problems. Use Err to return it as an error.
type List []Diagnostic

// FromError returns the diagnostics that err wraps, or else its text as one.
func FromError(err error) List {
	if err == nil {
		return nil
	}
	if list, ok := errors.AsType[List](err); ok {
		return list
	}
	if one, ok := errors.AsType[Diagnostic](err); ok {
		return List{one}
	}
	return List{{Summary: err.Error()}}
}

// HasErrors reports whether any problem stops the run.
func (l List) HasErrors() bool {
	return slices.ContainsFunc(l, func(d Diagnostic) bool { return d.Severity == Error })
}

// Only returns the problems of one severity.
func (l List) Only(severity Severity) List {
	return slices.DeleteFunc(slices.Clone(l), func(d Diagnostic) bool { return d.Severity != severity })
}

// AsWarnings returns a copy in which nothing stops the run.
func (l List) AsWarnings() List {
	l = slices.Clone(l)
	for i := range l {
		l[i].Severity = Warning
	}
	return l
}

// Err returns the whole list, warnings included, if it holds an error, and otherwise nil.
func (l List) Err() error {
	if l.HasErrors() {
		return l
	}
	return nil
}

// At fills in the position and address of the problems that lack them, in place.
func (l List) At(pos Pos, address string) List {
	for i := range l {
		l[i].Pos = cmp.Or(l[i].Pos, pos)
		l[i].Address = cmp.Or(l[i].Address, address)
	}
	return l
}

// Sorted returns the problems in the order of the user's files, without repeats.
func (l List) Sorted() List {
	return slices.Compact(slices.SortedFunc(slices.Values(l), func(a, b Diagnostic) int {
		return cmp.Or(
			cmp.Compare(a.Pos.File, b.Pos.File), cmp.Compare(a.Pos.Line, b.Pos.Line),
			cmp.Compare(a.Address, b.Address), cmp.Compare(a.Attribute, b.Attribute),
			cmp.Compare(a.Summary, b.Summary), cmp.Compare(a.Detail, b.Detail), cmp.Compare(a.Pos.Column, b.Pos.Column),
		)
	}))
}

func (l List) Error() string {
	var lines []string
	for _, d := range l.Only(Error).Sorted() {
		lines = append(lines, d.Error())
	}
	return strings.Join(lines, "\n")
}
