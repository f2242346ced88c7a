package digest

import "github.com/corbel-iac/corbel/internal/program"

// provisioners writes nothing for none, so that other programs keep their digest.
func (w *writer) provisioners(provisioners []program.Provisioner) {
	for _, p := range provisioners {
		w.text("local-exec")
		w.flags(p.OnDestroy, p.Continue)
		w.body(p.Body)
	}
}

func (w *writer) removal(r program.Removal) {
	w.text("removed", r.Resource.String())
	w.provisioners(r.Provisioners)
}

func (w *writer) metas(m *program.Module) {
	for _, meta := range m.Metas {
		w.text("provider_meta", string(m.Addr), meta.Source.String())
		w.body(meta.Body)
	}
}
