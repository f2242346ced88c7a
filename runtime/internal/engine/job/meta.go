package job

import (
	"slices"

	"github.com/corbel-iac/corbel/internal/addrs"
	"github.com/corbel-iac/corbel/internal/diag"
	"github.com/corbel-iac/corbel/internal/program"
	"github.com/corbel-iac/corbel/internal/program/eval"
	"github.com/corbel-iac/corbel/internal/provider"
)

// WithMeta returns a client that sends the provider_meta of a module, if that has one for the provider.
func (j *Job) WithMeta(client provider.Provider, source addrs.Source, module addrs.Call) (provider.Provider, diag.List) {
	m := j.Config.ByCall[module]
	if m == nil {
		return client, nil
	}
	i := slices.IndexFunc(m.Metas, func(meta program.ProviderMeta) bool { return meta.Source.Matches(source) })
	if i < 0 {
		return client, nil
	}
	meta, block := m.Metas[i], client.Schema().Meta
	receiver, ok := client.(provider.MetaReceiver)
	if !ok || block == nil {
		return client, diag.List{diag.Errorf(meta.Pos, "provider %s takes no provider_meta", source).Mend("Use a version that does, or remove the block.")}
	}
	marked, problems := j.Evaluator.Scope(eval.Unknowns{}).Body(meta.Body, block)
	if problems.HasErrors() {
		return client, problems.At(meta.Pos, "")
	}
	value, _ := marked.UnmarkDeep()
	view, err := receiver.WithMeta(value)
	return view, diag.FromError(err).At(meta.Pos, "")
}
