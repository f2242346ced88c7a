package program

import (
	"io/fs"

	"github.com/corbel-iac/corbel/internal/program/expr"
)

// Source is a directory of HCL that was loaded. The export copies it, in place of spelling its declarations.
type Source struct {
	// Address and Version, which is exact, are set on a module that a call names by anything but a local path.
	Address, Version string
	// Dir is the value of path.module.
	Dir string
	// Fetched tells that it is part of a package, which OpenTofu fetches for itself.
	Fetched bool
	// Files holds all of the directory, and Texts the files that were loaded.
	Files fs.FS
	Texts []*Text
	// Reads holds the paths that its expressions spell out, from the working directory. They need not exist.
	Reads []string

	// Names holds the providers by the names that it has for them.
	Names map[string]*Requirement
	// Aliases lists its configuration_aliases, and Passed holds those that a call from Go gives it, as "NAME.ALIAS".
	Aliases []string
	Passed  map[string]*Provider
}

// Text is one file of a Source, as UTF-8.
type Text struct {
	Name    string
	Content []byte
	Paths   []PathUse
}

// PathUse is the range of bytes that spells path.module or path.root.
type PathUse struct {
	Start, End int
	*expr.Context
}
