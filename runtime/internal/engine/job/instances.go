package job

import (
	"slices"

	"github.com/corbel-iac/corbel/internal/addrs"
	"github.com/corbel-iac/corbel/internal/diag"
	"github.com/corbel-iac/corbel/internal/program"
	"github.com/corbel-iac/corbel/internal/program/eval"
)

// IsBlock reports whether it stands for all the instances of a provider block with for_each.
// Such a one has a schema and validates, but is never configured and has no objects.
func (p *Provider) IsBlock() bool { return p.Config.ForEach != nil && p.key == addrs.NoKey }

// addInstances follows a block with its instances.
func (j *Job) addInstances(block *Provider) {
	for _, key := range block.Config.Keys {
		instance := j.addProvider(block.Addr.Instance(key), block.Config)
		instance.key, block.Instances = key, append(block.Instances, instance)
	}
}

// Pick returns the provider for the instance of a resource that has the scope. That is nil while its key is not known, and after an error.
func (j *Job) Pick(r *program.Resource, addr addrs.Instance, scope eval.Scope) (p *Provider, ok bool) {
	if p = j.ProviderOf(r); r.ProviderKey == nil {
		return p, true
	}
	place, known, problems := scope.Pick(r)
	if !known {
		return nil, j.ReportAt(addr.Current(), problems...)
	}
	return p.Instances[place], true
}

// within gives the settings of an instance their each.key and each.value.
func (p *Provider) within(scope eval.Scope) (eval.Scope, diag.List) {
	if p.key == addrs.NoKey {
		return scope, nil
	}
	all, _, problems := scope.Expand(program.Repetition{ForEach: p.Config.ForEach})
	if i := slices.IndexFunc(all, func(instance eval.Instance) bool { return instance.Key == p.key }); i >= 0 {
		return scope.Instance(all[i]), problems
	}
	return scope.Instance(eval.Instance{Key: p.key}), problems
}
