package hcl

import (
	"github.com/hashicorp/hcl/v2"

	"github.com/corbel-iac/corbel/internal/program"
)

const onlyLocalExec = "Corbel runs only local-exec. Use cloud-init, or run ssh from a local-exec."

func (s scope) provisioners(in *block) (provisioners []program.Provisioner) {
	s.hasSelf = true
	for _, b := range in.all("provisioner") {
		if b.labels[0] != "local-exec" {
			s.errorf(b.pos, onlyLocalExec, "the provisioner %q is not supported", b.labels[0])
			continue
		}
		s.refuse(b.content, onlyLocalExec, "connection", "lifecycle")
		p := program.Provisioner{Pos: b.pos, OnDestroy: s.choice(b, "when", "create", "destroy"), Continue: s.choice(b, "on_failure", "fail", "continue")}
		s.destroying = p.OnDestroy
		p.Body = s.body(b.rest)
		provisioners = append(provisioners, p)
	}
	return provisioners
}

// choice reads one of two keywords, and reports whether it is the other one.
func (m *module) choice(b *block, name, usual, other string) bool {
	e := b.argument(name)
	if e == nil {
		return false
	}
	keyword := hcl.ExprAsKeyword(m.unquoted(e))
	if keyword != usual && keyword != other {
		m.errorf(posOf(e.Range()), "", "%s must be %s or %s", name, usual, other)
	}
	return keyword == other
}
