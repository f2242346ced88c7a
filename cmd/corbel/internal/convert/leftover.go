package convert

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclwrite"

	"github.com/corbel-iac/corbel/internal/addrs"
)

// requirementsFile gives the HCL that stays its names for providers.
const requirementsFile = "providers_used.tf"

// leftovers writes the units that stay HCL, each in a file of the name that it was in, and lists those files.
func (p *printer) leftovers() (names []string) {
	for _, f := range p.files {
		var native bytes.Buffer
		var objects []any
		for _, u := range p.units {
			for _, piece := range u.pieces {
				switch {
				case u.kept == "" || piece.file != f:
				case f.isJSON:
					objects = append(objects, piece.object())
				default:
					native.WriteString("\n# Not in Go: " + strings.ReplaceAll(u.kept, "\n", " ") + ".\n" + p.withoutSecrets(u, piece.native()))
				}
			}
		}
		content := bytes.TrimLeft(native.Bytes(), "\n")
		if objects != nil {
			content = asJSON(objects)
		}
		if len(content) > 0 {
			p.written[path.Join(p.place, f.name)], names = content, append(names, f.name)
		}
	}
	if required := p.requiredProviders(); names != nil && required != nil {
		p.written[path.Join(p.place, requirementsFile)] = required
	}
	return names
}

// native is the text of a piece, with the comments above it. Its lines stay as they are, since they may be a heredoc's.
func (p piece) native() string {
	var text strings.Builder
	for line := p.file.above(p.span.Start.Line, false); line < p.span.Start.Line; line++ {
		text.Write(p.file.lines[line-1])
		text.WriteString("\n")
	}
	own := string(p.span.SliceBytes(p.file.text)) + "\n"
	if len(p.within) == 0 {
		return text.String() + own
	}
	return p.within[0] + " {\n" + text.String() + "  " + own + "}\n"
}

func (p piece) object() any {
	var value any = p.json()
	for _, key := range slices.Backward(p.within) {
		value = map[string]any{key: value}
	}
	return value
}

// asJSON writes an array of objects, which HCL reads as it does one object with all their members.
func asJSON(objects []any) []byte {
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	_ = encoder.Encode(objects) // They have been parsed.
	return text.Bytes()
}

// requiredProviders lists the sources that a name does not imply. The versions are in Go.
func (p *printer) requiredProviders() []byte {
	var entries string
	named := p.source().Names
	for _, name := range slices.Sorted(maps.Keys(named)) {
		if source := named[name].Source; source != addrs.BuiltIn && source.String() != "hashicorp/"+name {
			entries += fmt.Sprintf("%s = { source = %q }\n", name, source)
		}
	}
	if entries == "" {
		return nil
	}
	return hclwrite.Format([]byte("terraform {\nrequired_providers {\n" + entries + "}\n}\n"))
}
