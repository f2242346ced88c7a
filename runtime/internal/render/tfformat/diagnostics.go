package tfformat

import (
	"encoding/json"
	"io"
	"strings"

	"github.com/corbel-iac/corbel/internal/diag"
)

// Diagnostic is a problem as "validate -json" spells it, with the attribute added.
type Diagnostic struct {
	Severity  string       `json:"severity"`
	Summary   string       `json:"summary"`
	Detail    string       `json:"detail"`
	Address   string       `json:"address,omitempty"`
	Attribute string       `json:"attribute,omitempty"`
	Range     *sourceRange `json:"range,omitempty"`
}

type sourceRange struct {
	Filename string    `json:"filename"`
	Start    sourcePos `json:"start"`
	End      sourcePos `json:"end"`
}

type sourcePos struct {
	Line   int `json:"line"`
	Column int `json:"column"`
}

// DiagnosticOf converts a problem. Its range is empty, and in Go at the start of its line.
func DiagnosticOf(d diag.Diagnostic) Diagnostic {
	encoded := Diagnostic{strings.ToLower(d.Severity.String()), d.Summary, d.Detail, d.Address, d.Attribute, nil}
	if d.Pos.File != "" {
		at := sourcePos{max(d.Pos.Line, 1), max(d.Pos.Column, 1)}
		encoded.Range = &sourceRange{diag.Pos{File: d.Pos.File}.String(), at, at}
	}
	return encoded
}

// WriteValidation writes problems as "validate -json" does.
func WriteValidation(w io.Writer, problems diag.List) error {
	problems = problems.Sorted()
	document := struct {
		FormatVersion string       `json:"format_version"`
		Valid         bool         `json:"valid"`
		ErrorCount    int          `json:"error_count"`
		WarningCount  int          `json:"warning_count"`
		Diagnostics   []Diagnostic `json:"diagnostics"`
	}{"1.0", !problems.HasErrors(), len(problems.Only(diag.Error)), len(problems.Only(diag.Warning)), []Diagnostic{}}
	for _, d := range problems {
		document.Diagnostics = append(document.Diagnostics, DiagnosticOf(d))
	}
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	return encoder.Encode(document)
}
