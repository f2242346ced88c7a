package main

import (
	"context"
	"maps"
	"sync"
	"sync/atomic"

	"github.com/zclconf/go-cty/cty"

	"github.com/corbel-iac/corbel/internal/provider"
	"github.com/corbel-iac/corbel/internal/provider/schema"
	"github.com/corbel-iac/corbel/internal/testing/bench/shape"
)

type floor struct {
	shape.Shape
	parallelism int
	client      provider.Provider
}

func (f *floor) providerName() string {
	switch f.Kind {
	case shape.AWS:
		return "aws"
	case shape.Delays:
		return "time"
	default:
		return "null"
	}
}

func (f *floor) configure(ctx context.Context) {
	var set map[string]cty.Value
	if f.Kind == shape.AWS {
		set = map[string]cty.Value{"region": cty.StringVal("eu-central-1"), "skip_metadata_api_check": cty.StringVal("true")}
	}
	settings := body(f.client.Schema().Provider, set)
	must(f.client.ValidateProvider(ctx, settings).Err())
	must(f.client.Configure(ctx, settings).Err())
}

func (f *floor) typeOf(i int) string {
	switch f.Kind {
	case shape.AWS:
		return []string{"aws_vpc", "aws_subnet"}[i]
	case shape.Delays:
		return "time_sleep"
	default:
		return "null_resource"
	}
}

func (f *floor) schemaOf(i int) *schema.Resource {
	found, err := f.client.Schema().Resources.Lookup(f.typeOf(i))
	must(err)
	return found
}

// configOf is what the Corbel program says of resource i. Without objects, its parent's ID is unknown.
func (f *floor) configOf(i int, objects []provider.Object) cty.Value {
	parent := cty.UnknownVal(cty.String)
	if i == 0 {
		parent = cty.StringVal("none")
	} else if objects != nil {
		parent = objects[f.Parent(i)].State.GetAttr("id")
	}
	set := map[string]cty.Value{"triggers": cty.MapVal(map[string]cty.Value{"parent": parent})}
	switch f.typeOf(i) {
	case "aws_vpc":
		set = map[string]cty.Value{"cidr_block": cty.StringVal("10.0.0.0/16")}
	case "aws_subnet":
		set = map[string]cty.Value{"cidr_block": cty.StringVal("10.0.1.0/24"), "vpc_id": parent}
	case "time_sleep":
		set["create_duration"] = cty.StringVal(shape.Delay(i).String())
	}
	return body(f.schemaOf(i).Block, set)
}

func body(block *schema.Block, set map[string]cty.Value) cty.Value {
	members := block.Empty().AsValueMap()
	maps.Copy(members, set)
	return cty.ObjectVal(members)
}

type order int

const (
	anyOrder order = iota
	parentsFirst
	childrenFirst
)

// each works on every resource, as many at once as the parallelism allows, and returns how many it did.
func (f *floor) each(by order, work func(i int)) int {
	next, waiting := make([][]int, f.Size), make([]atomic.Int32, f.Size)
	for i := 1; i < f.Size && by != anyOrder; i++ {
		before, after := f.Parent(i), i
		if by == childrenFirst {
			before, after = after, before
		}
		next[before] = append(next[before], after)
		waiting[after].Add(1)
	}
	ready := make(chan int, f.Size)
	for i := range waiting {
		if waiting[i].Load() == 0 {
			ready <- i
		}
	}
	var done atomic.Int64
	var workers sync.WaitGroup
	for range f.parallelism {
		workers.Go(func() {
			for i := range ready {
				work(i)
				for _, after := range next[i] {
					if waiting[after].Add(-1) == 0 {
						ready <- after
					}
				}
				if done.Add(1) == int64(f.Size) {
					close(ready)
				}
			}
		})
	}
	workers.Wait()
	return int(done.Load())
}
