package program

import (
	"github.com/corbel-iac/corbel/internal/diag"
	"github.com/corbel-iac/corbel/internal/program/expr"
)

// Source is a directory of HCL that was loaded. The export copies it, in place of spelling its declarations.
type Source struct {
	// Address and Version, which is exact, are set on a module that a call names by anything but a local path.
	Address, Version string
	// Written and Constraint are the source and the version in its module block, if it has one.
	Written, Constraint string
	// Dir is the value of path.module.
	Dir string
	// Place is its absolute path, and Pos is the line that loads it.
	Place string
	Pos   diag.Pos
	// Fetched tells that it is part of a package, which OpenTofu fetches for itself.
	Fetched bool
	// Texts are the files that were loaded.
	Texts []*Text
	// Reads holds the paths that its expressions spell out, from the working directory. They need not exist.
	Reads []string

	// Names holds the providers by the names that it has for them.
	Names map[string]*Requirement
	// Aliases lists its configuration_aliases, and Passed holds those that a call from Go gives it, as "NAME.ALIAS".
	Aliases []string
	Passed  map[string]*Provider
}

// NotIncluded ends each file that an export writes into an included directory, where it would declare Go's part twice.
const NotIncluded = "# tf.Include passes over this file as long as it ends in this line, since the Go program declares the same."

// PinsFile is what an export adds to a local module, to give its calls their exact versions. Beside the original, it ends in NotIncluded.
const PinsFile = "zz_corbel_pins_override.tf"

// Text is one file of a Source, as UTF-8.
type Text struct {
	Name    string
	Content []byte
	Paths   []PathUse
	// Required is its required_providers block, if it has one in the native syntax.
	Required Span
}

// Span is a range of bytes.
type Span struct{ Start, End int }

// PathUse spells path.module or path.root.
type PathUse struct {
	Span
	Pos diag.Pos
	*expr.Context
}
