package main

import (
	"context"
	"log"

	"github.com/zclconf/go-cty/cty"
	ctyjson "github.com/zclconf/go-cty/cty/json"

	"github.com/corbel-iac/corbel/internal/provider"
)

// plan makes two calls. No stack changes an object, so a prior state is its own proposal.
func (f *floor) plan(ctx context.Context, i int, prior provider.Object, config cty.Value) provider.Object {
	request := provider.PlanRequest{TypeName: f.typeOf(i), Prior: prior, Proposed: prior.State, Config: config}
	if prior.State.IsNull() {
		request.Proposed = config
	}
	must(f.client.ValidateResource(ctx, request.TypeName, config).Err())
	response, problems := f.client.Plan(ctx, request)
	must(problems.Err())
	return response.Planned
}

func (f *floor) planCreates(ctx context.Context) int {
	return f.each(anyOrder, func(i int) { f.plan(ctx, i, provider.Object{}, f.configOf(i, nil)) })
}

// create validates and plans each resource again, now that its parent's ID is known.
func (f *floor) create(ctx context.Context) []record {
	objects, stored := make([]provider.Object, f.Size), make([]record, f.Size)
	f.each(parentsFirst, func(i int) {
		config := f.configOf(i, objects)
		planned := f.plan(ctx, i, provider.Object{}, config)
		response, problems := f.client.Apply(ctx, provider.ApplyRequest{TypeName: f.typeOf(i), Planned: planned, Config: config})
		must(problems.Err())
		text, err := ctyjson.Marshal(response.New.State, f.schemaOf(i).Block.Type())
		must(err)
		objects[i], stored[i] = response.New, record{text, response.New.Private}
	})
	return stored
}

func (f *floor) refresh(ctx context.Context, stored []record) []provider.Object {
	objects := make([]provider.Object, f.Size)
	f.each(anyOrder, func(i int) {
		state, problems := f.client.UpgradeState(ctx, provider.UpgradeRequest{TypeName: f.typeOf(i), Version: f.schemaOf(i).Version, JSON: stored[i].JSON})
		must(problems.Err())
		objects[i], problems = f.client.Read(ctx, f.typeOf(i), provider.Object{State: state, Private: stored[i].Private})
		must(problems.Err())
	})
	return objects
}

func (f *floor) planNothing(ctx context.Context, stored []record) {
	objects := f.refresh(ctx, stored)
	f.each(anyOrder, func(i int) {
		if planned := f.plan(ctx, i, objects[i], f.configOf(i, objects)); !planned.State.RawEquals(objects[i].State) {
			log.Fatalf("resource %d would change", i)
		}
	})
}

func (f *floor) destroy(ctx context.Context, stored []record) int {
	objects := f.refresh(ctx, stored)
	if f.client.Schema().Capabilities.PlanDestroy {
		f.each(anyOrder, func(i int) {
			_, problems := f.client.Plan(ctx, provider.PlanRequest{TypeName: f.typeOf(i), Prior: objects[i]})
			must(problems.Err())
		})
	}
	return f.each(childrenFirst, func(i int) {
		_, problems := f.client.Apply(ctx, provider.ApplyRequest{TypeName: f.typeOf(i), Prior: objects[i].State})
		must(problems.Err())
	})
}
