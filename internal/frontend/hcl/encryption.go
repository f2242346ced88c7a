package hcl

import (
	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"

	"github.com/corbel-iac/corbel/internal/diag"
	"github.com/corbel-iac/corbel/internal/encryption"
)

// encryption takes in the root module's block, with those of override files laid over it.
func (m *module) encryption() {
	var loaded encryption.Config
	for _, b := range m.setting("encryption") {
		layer, problems := encryption.Read(b.body, m.secretStatic)
		m.report(problems...)
		loaded = loaded.Merge(layer)
		loaded.Pos = b.pos
	}
	if loaded.Pos.Line != 0 {
		m.report(m.config.Encryption.Include(loaded)...)
	}
}

// secretStatic is static for a value that may be secret. It hands its problems back, since
// a program is checked and exported without its passphrase.
func (m *module) secretStatic(e hcl.Expression) (cty.Value, diag.List) {
	host, l, aside := &gatherer{Host: m.host}, *m.loader, *m
	l.host, aside.loader, aside.statics, aside.takesSecrets = host, &l, map[string]cty.Value{}, true
	value, _ := aside.static(e)
	return value, host.problems
}

// gatherer keeps what is reported to it.
type gatherer struct {
	Host
	problems diag.List
}

func (g *gatherer) Report(problem diag.Diagnostic) { g.problems = append(g.problems, problem) }
