package planner

import (
	"context"
	"encoding/hex"
	"slices"
	"sync"

	"github.com/zclconf/go-cty/cty"

	"github.com/corbel-iac/corbel/internal/addrs"
	"github.com/corbel-iac/corbel/internal/diag"
	"github.com/corbel-iac/corbel/internal/provider"
)

// answerBook keeps what providers have said about each object, so that a later pass asks only what is new.
type answerBook struct {
	mu    sync.Mutex
	pages map[addrs.Object]*answers
}

// answers are those about one object. One task at a time works on them.
type answers struct {
	// announced tells that the user has seen it being read.
	announced   bool
	upgrades    memo[cty.Value]
	data        memo[cty.Value]
	reads       memo[provider.Object]
	plans       memo[provider.PlanResponse]
	imports     memo[[]provider.Imported]
	validations memo[struct{}]
}

func (b *answerBook) about(addr addrs.Object) *answers {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.pages == nil {
		b.pages = map[addrs.Object]*answers{}
	}
	if b.pages[addr] == nil {
		b.pages[addr] = &answers{}
	}
	return b.pages[addr]
}

type memo[V any] []answer[V]

type answer[V any] struct {
	question []cty.Value
	value    V
	problems diag.List
}

func (m *memo[V]) recall(ask func() (V, diag.List), question ...cty.Value) (V, diag.List) {
	i := slices.IndexFunc(*m, func(a answer[V]) bool { return slices.EqualFunc(a.question, question, sameValue) })
	if i < 0 {
		value, problems := ask()
		i, *m = len(*m), append(*m, answer[V]{question, value, problems})
	}
	return (*m)[i].value, slices.Clone((*m)[i].problems)
}

// sameValue takes cty.NilVal too.
func sameValue(a, b cty.Value) bool {
	if a.IsNull() || b.IsNull() {
		return a.IsNull() && b.IsNull()
	}
	return a.RawEquals(b)
}

func opaque(data []byte) cty.Value { return cty.StringVal(hex.EncodeToString(data)) }

// remembering is a client for one object that is asked nothing twice.
type remembering struct {
	provider.Provider
	*answers
}

func (r remembering) UpgradeState(ctx context.Context, request provider.UpgradeRequest) (cty.Value, diag.List) {
	// Every pass starts from the same state.
	return r.upgrades.recall(func() (cty.Value, diag.List) { return r.Provider.UpgradeState(ctx, request) })
}

func (r remembering) Read(ctx context.Context, typeName string, current provider.Object) (provider.Object, diag.List) {
	return r.reads.recall(func() (provider.Object, diag.List) { return r.Provider.Read(ctx, typeName, current) }, current.State)
}

func (r remembering) ReadDataSource(ctx context.Context, typeName string, config cty.Value) (cty.Value, diag.List) {
	return r.data.recall(func() (cty.Value, diag.List) { return r.Provider.ReadDataSource(ctx, typeName, config) }, config)
}

func (r remembering) ValidateResource(ctx context.Context, typeName string, config cty.Value) diag.List {
	_, problems := r.validations.recall(func() (struct{}, diag.List) { return struct{}{}, r.Provider.ValidateResource(ctx, typeName, config) }, config)
	return problems
}

func (r remembering) Plan(ctx context.Context, request provider.PlanRequest) (provider.PlanResponse, diag.List) {
	return r.plans.recall(func() (provider.PlanResponse, diag.List) { return r.Provider.Plan(ctx, request) },
		request.Config, request.Prior.State, request.Prior.Identity, opaque(request.Prior.Private))
}

func (r remembering) Import(ctx context.Context, request provider.ImportRequest) ([]provider.Imported, diag.List) {
	imported, problems := r.imports.recall(func() ([]provider.Imported, diag.List) { return r.Provider.Import(ctx, request) },
		cty.StringVal(request.ID), request.Identity)
	return slices.Clone(imported), problems
}
