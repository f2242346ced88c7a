package planner

import (
	"context"
	"encoding/json"
	"slices"

	"github.com/zclconf/go-cty/cty"
	ctyjson "github.com/zclconf/go-cty/cty/json"

	"github.com/corbel-iac/corbel/internal/diag"
	"github.com/corbel-iac/corbel/internal/provider"
	"github.com/corbel-iac/corbel/internal/provider/objchange"
	"github.com/corbel-iac/corbel/runtime/internal/engine/job"
)

const (
	// fewestToList is the number of objects from which a list is worth the wait for it.
	fewestToList = 4
	// listedPerObject gives up on a list that is mostly of objects which others manage, once it has passed listedAnyway.
	listedPerObject, listedAnyway = 10, 100
)

// batch is the stored objects that one list may stand in for.
type batch struct {
	batchKey
	objects []*storedObject
	// places are theirs among the objects to load.
	places []int
}

type batchKey struct {
	provider *job.Provider
	// region is that of the objects' identities, since one configuration of AWS can have objects in several.
	typeName, region string
}

// batches groups the objects that are worth a list under ReadBulk.
func (p *planner) batches(objects []*storedObject) []*batch {
	if p.Refresh != ReadBulk {
		return nil
	}
	var all []*batch
	byKey := map[batchKey]*batch{}
	for place, o := range objects {
		var identity struct{ Region string }
		typeName := o.addr.Instance.Resource.Type
		if o.loaded || !p.Pool.Package(o.provider.Addr.Source).ListStandsForReads(typeName) || json.Unmarshal(o.stored.Identity, &identity) != nil {
			continue
		}
		key := batchKey{o.provider, typeName, identity.Region}
		if byKey[key] == nil {
			byKey[key] = &batch{batchKey: key}
			all = append(all, byKey[key])
		}
		b := byKey[key]
		b.objects, b.places = append(b.objects, o), append(b.places, place)
	}
	return slices.DeleteFunc(all, func(b *batch) bool { return len(b.objects) < fewestToList })
}

// list gives each object of a batch its listed state. Those that get none, for whatever reason, are read as usual.
func (p *planner) list(ctx context.Context, b *batch) {
	c := p.connections[b.provider.Index]
	if !c.ready || c.schema.Lists == nil {
		return
	}
	query, err := c.schema.Lists.Lookup(b.typeName)
	if err != nil {
		return
	}
	s, ok := p.subject(b.objects[0].addr, b.provider)
	if !ok || s.Schema.Identity == nil {
		return
	}
	sought := map[string]*storedObject{}
	for _, o := range b.objects {
		if identity, err := ctyjson.Unmarshal(o.stored.Identity, s.Schema.Identity.Type()); err == nil {
			sought[identity.GoString()] = o
		}
	}
	request := provider.ListRequest{TypeName: b.typeName, WithState: true, Limit: listedAnyway + listedPerObject*len(sought)}
	if arguments := query.Block.Empty().AsValueMap(); b.region != "" && query.Block.Attributes["region"] != nil {
		arguments["region"] = cty.StringVal(b.region)
		request.Config = cty.ObjectVal(arguments)
	}
	problems := s.Client.List(ctx, request, func(listed provider.Listed) bool {
		name := listed.Identity.GoString()
		if o := sought[name]; o != nil && !listed.State.IsNull() && listed.State.IsWhollyKnown() {
			o.listed = objchange.Normalize(s.Schema.Block, listed.State)
		}
		delete(sought, name)
		return len(sought) > 0
	})
	if problems.HasErrors() && ctx.Err() == nil {
		for _, o := range b.objects {
			o.listed = cty.NilVal
		}
		p.ReportOn(b.provider, diag.List{diag.Warnf(diag.Pos{}, "it cannot list %s, so each is read by itself", b.typeName).
			Mend("%s", problems.Only(diag.Error)[0].Summary)})
	}
}

// asListed returns what a read would, if the listed state is the stored one. A list knows nothing of
// timeouts, and like the first read after a create it turns a map that is null into an empty one.
func asListed(stored provider.Object, listed cty.Value) (provider.Object, bool) {
	if listed.IsNull() {
		return stored, false
	}
	members := stored.State.AsValueMap()
	for name, was := range members {
		switch now := listed.GetAttr(name); {
		case name == "timeouts" || was.RawEquals(now):
		case was.IsNull() && now.Type().IsMapType() && !now.IsNull() && now.LengthInt() == 0:
			members[name] = now
		default:
			return stored, false
		}
	}
	stored.State = cty.ObjectVal(members)
	return stored, true
}
