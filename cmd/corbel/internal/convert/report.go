package convert

import (
	"cmp"
	"fmt"
	"io"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/corbel-iac/corbel/cmd/corbel/internal/convert/proof"
	"github.com/corbel-iac/corbel/internal/diag"
)

// Report is the outcome of a conversion, or of the proof alone.
type Report struct {
	proof.Verdict
	// Blocks counts the blocks and locals that are Go now.
	Blocks int
	Kept   []Kept
	Notes  []Note
}

// Kept is a block, or a whole module, that stays HCL.
type Kept struct{ Place, Address, Reason string }

// Note is something that the user must know, or do.
type Note struct {
	Pos  diag.Pos
	Text string
}

func (d *draft) report(verdict proof.Verdict, stage string) *Report {
	r := &Report{Notes: slices.Compact(d.notes)}
	delivered := func(pos diag.Pos) diag.Pos {
		pos.File = strings.Replace(pos.File, stage, d.out, 1)
		return pos
	}
	for _, problem := range verdict.Problems {
		r.Problems = append(r.Problems, proof.Problem{Pos: delivered(problem.Pos), Message: strings.ReplaceAll(problem.Message, stage, d.out)})
	}
	for _, difference := range verdict.Differences {
		difference.GoPos = delivered(difference.GoPos)
		r.Differences = append(r.Differences, difference)
	}
	for _, dir := range d.directories {
		if dir.kept != "" && dir.kept != remote {
			r.Kept = append(r.Kept, Kept{dir.Source.Dir, "the whole module", dir.kept})
		}
		for _, u := range dir.units {
			switch {
			case dir.kept != "":
			case u.kept != "":
				r.Kept = append(r.Kept, Kept{path.Join(dir.place, u.file().name), u.address, u.kept})
			default:
				r.Blocks++
			}
		}
	}
	return r
}

// Print writes what stays HCL, the notes, and the verdict.
func (r *Report) Print(w io.Writer) error {
	var text strings.Builder
	if r.Kept != nil {
		text.WriteString("\nThese stay HCL, which the program loads:\n")
	}
	for _, kept := range r.Kept {
		fmt.Fprintf(&text, "  %s: %s, because %s\n", kept.Place, kept.Address, kept.Reason)
	}
	if r.Notes != nil {
		text.WriteString("\nNotes:\n")
	}
	for _, note := range r.Notes {
		fmt.Fprintf(&text, "  %s%s\n", r.spell(note.Pos, ": "), note.Text)
	}
	for _, problem := range r.Problems {
		fmt.Fprintf(&text, "\n%s\n", problem.Message)
	}
	for _, d := range r.Differences {
		fmt.Fprintf(&text, "\n%s\n  HCL: %s%s\n  Go:  %s%s\n", strings.TrimSuffix(d.Address+": "+d.Part, ": "),
			cmp.Or(d.HCL, "nothing"), parenthesized(r.spell(d.HCLPos, "")), cmp.Or(d.Go, "nothing"), parenthesized(r.spell(d.GoPos, "")))
	}
	if r.Equivalent() {
		text.WriteString("\nThe program is equivalent to the configuration.\n")
	}
	_, err := io.WriteString(w, text.String())
	return err
}

func (r *Report) spell(pos diag.Pos, after string) string {
	if pos.File == "" {
		return ""
	}
	pos.File, pos.Column = filepath.Clean(pos.File), 0
	return pos.String() + after
}

func parenthesized(text string) string {
	if text == "" {
		return ""
	}
	return "  (" + text + ")"
}
