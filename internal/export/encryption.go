package export

import (
	"maps"
	"slices"
	"strings"

	"github.com/corbel-iac/corbel/internal/addrs"
	"github.com/corbel-iac/corbel/internal/diag"
	"github.com/corbel-iac/corbel/internal/encryption"
	"github.com/corbel-iac/corbel/internal/export/syntax"
)

// encryption writes the keys that Go declares. Those of included HCL are in its copy.
func (w *writer) encryption(page *syntax.Page) {
	c := w.config.Encryption
	declared := inGo(slices.Sorted(maps.Keys(c.Blocks)), func(address string) diag.Pos { return c.Blocks[address].Pos })
	if len(declared) == 0 {
		return
	}
	page.Block("encryption", nil, func() {
		for _, address := range declared {
			w.encryptionBlock(page, c.Blocks[address])
		}
		if c.State.Method != "" && !c.Pos.IsHCL() {
			writeTarget(page, "state", nil, c.State.Methods())
			writeTarget(page, "plan", nil, c.Plan.Methods())
		}
		w.otherStacksKeys(page)
	})
}

func (w *writer) encryptionBlock(page *syntax.Page, b encryption.Block) {
	page.Block(b.Type, []string{b.Kind, b.Name}, func() {
		for _, name := range slices.Sorted(maps.Keys(b.Arguments)) {
			switch value := b.Arguments[name].Value; {
			case value.IsMarked():
				w.noteWithheld(b, name)
			case name == encryption.KeysArgument:
				page.Attribute(name, syntax.Raw(value.AsString()))
			default:
				page.Attribute(name, syntax.Value(value))
			}
		}
	})
}

func (w *writer) noteWithheld(b encryption.Block, argument string) {
	w.result.Notes = append(w.result.Notes, diag.Warnf(b.Pos, "the export leaves out the %s of the key %q", argument, b.Name).
		Mend("Give it to OpenTofu with: %s='%s %q %q { %s = \"...\" }'", encryption.Variable, b.Type, b.Kind, b.Name, argument))
}

func writeTarget(page *syntax.Page, kind string, labels, methods []string) {
	page.Block(kind, labels, func() {
		if page.Attribute(encryption.Method, syntax.Raw(methods[0])); len(methods) > 1 {
			writeTarget(page, "fallback", nil, methods[1:])
		}
	})
}

// otherStacksKeys gives the default block to those in repeated modules, since a block can name only one instance.
func (w *writer) otherStacksKeys(page *syntax.Page) {
	named, anyPlain := map[string][]string{}, false
	var shared []string
	for _, r := range w.config.ByAddr {
		switch {
		case r.Addr.Type != "terraform_remote_state":
		case r.Remote == nil || r.Remote.Keys.Method == "":
			anyPlain = true
		case r.Module.Repeated != nil:
			shared = append(shared, r.Remote.Keys.Methods()...)
		default:
			named[encryption.RemoteName(r.Addr.Unkeyed().Instance(addrs.NoKey))] = r.Remote.Keys.Methods()
		}
	}
	if shared != nil {
		shared = append(shared, w.config.Encryption.Default.Methods()...)
	}
	slices.Sort(shared)
	if shared = slices.Compact(shared); shared != nil && anyPlain {
		page.Block(encryption.Method, []string{encryption.Unencrypted, "other_stacks"}, func() {})
		shared = append(shared, "method.unencrypted.other_stacks")
	}
	if len(named)+len(shared) == 0 {
		return
	}
	page.Block("remote_state_data_sources", nil, func() {
		if shared != nil {
			writeTarget(page, "default", nil, shared)
		}
		for _, name := range slices.Sorted(maps.Keys(named)) {
			writeTarget(page, "remote_state_data_source", []string{name}, named[name])
		}
	})
}

// withholdKeys empties the strings that spell a key in the copies of loaded HCL, and refuses a key that lies there in any other way.
func (w *writer) withholdKeys() {
	materials := w.config.Encryption.Materials()
	if materials == nil {
		return
	}
	read := map[string]content{}
	origins := maps.Clone(w.result.Origins)
	for file, origin := range w.result.reads {
		w.problems = append(w.problems, diag.FromError(gatherRead(file, origin, read, origins))...)
	}
	for _, material := range materials {
		for _, file := range slices.Sorted(maps.Keys(origins)) {
			if text := w.result.Files[file]; strings.Contains(text, syntax.Quote(material.Text)) {
				w.result.Files[file] = strings.ReplaceAll(text, syntax.Quote(material.Text), `""`)
				w.noteWithheld(material.Block, material.Argument)
			}
			if strings.Contains(w.result.Files[file]+read[file].text, material.Text) {
				w.problems = append(w.problems, diag.Errorf(diag.Pos{File: origins[file]}, "the export would copy the %s of %s from this file", material.Argument, material.Block.Address()).
					Mend("Give it in a variable that has no default, or in %s.", encryption.Variable))
			}
		}
	}
}
