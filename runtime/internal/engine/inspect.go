package engine

import (
	"context"
	"maps"
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/corbel-iac/corbel/internal/addrs"
	"github.com/corbel-iac/corbel/internal/program"
	"github.com/corbel-iac/corbel/internal/provider"
	"github.com/corbel-iac/corbel/internal/provider/schema"
	"github.com/corbel-iac/corbel/runtime/internal/engine/job"
	"github.com/corbel-iac/corbel/runtime/internal/engine/pool"
	"github.com/corbel-iac/corbel/runtime/internal/plan"
	"github.com/corbel-iac/corbel/runtime/internal/state"
	"github.com/corbel-iac/corbel/runtime/internal/state/store"
)

// Outputs returns the stored outputs, marked as a whole when they are sensitive. It needs no provider.
func (s *Session) Outputs(ctx context.Context) (map[string]cty.Value, error) {
	stored, err := s.read(ctx)
	if err != nil {
		return nil, err
	}
	return plan.Outputs(stored), nil
}

// readWithin returns the stored objects within any of the targets, or all of them.
func (s *Session) readWithin(ctx context.Context, targets []addrs.Target) (*state.State, error) {
	stored, err := s.read(ctx)
	if err != nil {
		return nil, err
	}
	s.warn(stored.Warnings())
	if len(targets) > 0 {
		maps.DeleteFunc(stored.Objects, func(addr addrs.Object, _ *state.Object) bool { return !within(targets, addr) })
	}
	return stored, nil
}

func within(targets []addrs.Target, addr addrs.Object) bool {
	return slices.ContainsFunc(targets, func(target addrs.Target) bool { return target.Contains(addr.Instance) })
}

func instancesOf(objects []addrs.Object) []addrs.Instance {
	instances := make([]addrs.Instance, len(objects))
	for i, addr := range objects {
		instances[i] = addr.Instance
	}
	return slices.Compact(instances)
}

// List returns the stored instances within any of the targets, or all of them, sorted. It needs no provider.
func (s *Session) List(ctx context.Context, within ...addrs.Target) ([]addrs.Instance, error) {
	stored, err := s.readWithin(ctx, within)
	if err != nil {
		return nil, err
	}
	return instancesOf(stored.Addresses()), nil
}

// Show decodes the stored objects within any of the targets, or all of them.
func (s *Session) Show(ctx context.Context, within ...addrs.Target) (*plan.Snapshot, error) {
	stored, err := s.readWithin(ctx, within)
	if err != nil {
		return nil, err
	}
	return s.decode(ctx, stored)
}

// ShowFile decodes the content of a state file.
func (s *Session) ShowFile(ctx context.Context, content []byte) (*plan.Snapshot, error) {
	keys, err := s.keys.State()
	if err != nil {
		return nil, err
	}
	stored, err := store.Decode(ctx, content, keys)
	if err != nil {
		return nil, err
	}
	return s.decode(ctx, stored)
}

// decode insists on the schemas, since only they tell which attributes of another tool's state are secret.
func (s *Session) decode(ctx context.Context, stored *state.State) (*plan.Snapshot, error) {
	schemas := map[addrs.Source]*provider.Schema{}
	for _, object := range stored.Objects {
		schemas[object.Provider.Source] = nil
	}
	sources := slices.Collect(maps.Keys(schemas))
	requirements := slices.DeleteFunc(job.Requirements(s.config, sources), func(r *program.Requirement) bool {
		return !slices.ContainsFunc(sources, func(source addrs.Source) bool { return source.Matches(r.Source) })
	})
	providers, err := pool.Open(ctx, requirements, s.poolOptions())
	if err != nil {
		return nil, unlessInterrupted(ctx, err)
	}
	defer providers.Close()
	for _, source := range sources {
		if schemas[source], err = providers.Schema(source); err != nil {
			return nil, unlessInterrupted(ctx, err)
		}
	}
	return plan.NewSnapshot(stored, func(t plan.Type) *schema.Resource {
		found, _ := schemas[t.Source].Catalog(t.Mode).Lookup(t.Name) // Without one, the object is typed by its JSON.
		return found
	})
}
