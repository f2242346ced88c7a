package planner

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"strings"
	"unicode"

	"github.com/zclconf/go-cty/cty"
	ctyjson "github.com/zclconf/go-cty/cty/json"

	"github.com/corbel-iac/corbel/internal/diag"
	"github.com/corbel-iac/corbel/internal/program/expr"
	"github.com/corbel-iac/corbel/internal/provider"
	"github.com/corbel-iac/corbel/internal/provider/objchange"
	"github.com/corbel-iac/corbel/internal/provider/schema"
	"github.com/corbel-iac/corbel/runtime/internal/engine/calls"
	"github.com/corbel-iac/corbel/runtime/internal/engine/draft"
	"github.com/corbel-iac/corbel/runtime/internal/engine/report"
	"github.com/corbel-iac/corbel/runtime/internal/engine/schedule"
)

// found is an object of a list. It has no storedObject until it has been read, and none at all if the state has it.
type found struct {
	provider.Listed
	*storedObject
	// naming is what imports it.
	naming cty.Value
	name   string
}

// draftListed drafts the objects that neither the state nor an import of the program has.
func (d drafter) draftListed(ctx context.Context, where []string) {
	s, ok := d.about("listed")
	if !ok {
		return
	}
	objects := d.list(ctx, s, where)
	identities, ids := d.spokenFor(s.Schema.Identity)
	objects = slices.DeleteFunc(objects, func(f *found) bool {
		return identities[f.Identity.GoString()] || ids[soleID(s.Schema.Identity, f.Identity)]
	})
	d.inParallel(ctx, len(objects), func(i int) { d.read(ctx, *s, objects[i]) })
	objects = slices.DeleteFunc(objects, func(f *found) bool { return f.storedObject == nil || ids[storedID(f.stored)] })
	d.giveNames(objects)
	d.set.Drafts = make([]draft.Draft, len(objects))
	d.inParallel(ctx, len(objects), func(i int) {
		own := *s
		own.Addr = d.address(objects[i].name).Current()
		d.set.Drafts[i] = d.draft(ctx, &own, objects[i].storedObject, objects[i].naming)
	})
	d.set.Drafts = slices.DeleteFunc(d.set.Drafts, func(unfinished draft.Draft) bool { return unfinished.Name == "" })
}

func (d drafter) inParallel(ctx context.Context, count int, work func(int)) {
	var graph schedule.Graph
	for range count {
		graph.Add(schedule.Step)
	}
	d.Report.Add(diag.FromError(d.Run(ctx, &graph, func(task *schedule.Task) bool {
		work(int(task.ID))
		return true
	}, nil))...)
}

func (d drafter) list(ctx context.Context, s *calls.Subject, where []string) (objects []*found) {
	lists := cmp.Or[provider.Catalog](d.set.Schema.Lists, provider.Types{})
	arguments, err := lists.Lookup(d.set.Type)
	if err != nil || s.Schema.Identity == nil {
		d.Report.Add(diag.Errorf(diag.Pos{}, "provider %s cannot list %s", d.through.Addr, d.set.Type).
			Mend("Import each object by its ID: import %s.NAME ID", d.set.Type))
		return nil
	}
	config, err := draft.ListArguments(arguments.Block, where)
	if !d.Report.Add(diag.FromError(err)...) {
		return nil
	}
	seen := map[string]bool{}
	d.ReportOn(d.through, s.Client.List(ctx, provider.ListRequest{TypeName: d.set.Type, Config: config, Limit: math.MaxInt32}, func(one provider.Listed) bool {
		if key := one.Identity.GoString(); !seen[key] {
			seen[key], objects = true, append(objects, &found{Listed: one})
		}
		return true
	}))
	return objects
}

// spokenFor gives the identities and the IDs of the type's objects that are in the state, or that the program imports by a constant.
// One ID may stand for two objects in two regions, so a stored one counts only if it has no identity to go by.
func (d drafter) spokenFor(identity *schema.Block) (identities, ids map[string]bool) {
	identities, ids = map[string]bool{}, map[string]bool{}
	for _, o := range d.objects {
		if o.addr.Instance.Resource.Type != d.set.Type {
			continue
		}
		if value, err := ctyjson.Unmarshal(o.stored.Identity, identity.Type()); err == nil && isWhole(value) {
			identities[value.GoString()] = true
		} else if o.provider == d.through {
			ids[storedID(o.stored)] = true
		}
	}
	for _, declared := range d.Config.Imports {
		r := d.declarationOf(declared.To)
		if id, ok := declared.ID.(*expr.Literal); ok && r != nil && r.Addr.Type == d.set.Type && d.ProviderOf(r) == d.through &&
			id.Value.Type() == cty.String && !id.Value.IsNull() {
			ids[id.Value.AsString()] = true
		}
	}
	delete(ids, "")
	return identities, ids
}

func isWhole(identity cty.Value) bool {
	return !identity.IsNull() && !slices.ContainsFunc(identity.AsValueSlice(), cty.Value.IsNull)
}

// soleID is the one string that an identity requires, which is most often the ID to import by. It may be empty.
func soleID(block *schema.Block, identity cty.Value) (id string) {
	for name, attribute := range block.Attributes {
		if !attribute.Required {
			continue
		}
		if id != "" || attribute.Type != cty.String || identity.GetAttr(name).IsNull() {
			return ""
		}
		id = identity.GetAttr(name).AsString()
	}
	return id
}

// read prefers an ID, which reads better and which OpenTofu can import by, if that leads to the same object.
func (d drafter) read(ctx context.Context, s calls.Subject, f *found) {
	var problems diag.List
	s.Overhear = func(said diag.List) { problems = append(problems, said...) }
	if id := soleID(s.Schema.Identity, f.Identity); id != "" {
		if o := adopt(ctx, &s, provider.ImportRequest{TypeName: d.set.Type, ID: id}, nil); o != nil && !o.object.Identity.IsNull() && objchange.Equal(o.object.Identity, f.Identity) {
			f.storedObject, f.naming = o, cty.StringVal(id)
			return
		}
	}
	problems = nil
	f.storedObject, f.naming = adopt(ctx, &s, provider.ImportRequest{TypeName: d.set.Type, Identity: f.Identity}, nil), f.Identity
	d.Report.Add(problems.At(diag.Pos{}, fmt.Sprintf("%s %q", d.set.Type, f.Name))...)
}

// giveNames sorts the objects by the names that they get, which are not yet in use.
func (d drafter) giveNames(objects []*found) {
	for _, f := range objects {
		f.name = d.nameFor(f)
	}
	slices.SortFunc(objects, func(a, b *found) int {
		return cmp.Or(cmp.Compare(a.name, b.name), cmp.Compare(a.Identity.GoString(), b.Identity.GoString()))
	})
	taken, repeats := map[string]bool{}, map[string]int{}
	for _, o := range d.objects {
		taken[o.addr.Instance.Resource.String()] = true
	}
	for _, r := range d.Config.Resources {
		taken[r.Addr.String()] = true
	}
	for _, f := range objects {
		for stem := f.name; taken[d.address(f.name).String()]; {
			repeats[stem]++
			f.name = fmt.Sprint(stem, "_", repeats[stem]+1)
		}
		taken[d.address(f.name).String()] = true
	}
}

// nameFor takes what people call the object, in lower case and with underscores.
func (d drafter) nameFor(f *found) string {
	kind, value := d.set.Type[strings.LastIndex(d.set.Type, "_")+1:], f.value()
	var texts []string
	for _, path := range []cty.Path{cty.GetAttrPath("name"), cty.GetAttrPath("tags").IndexString("Name")} {
		if text, _ := objchange.At(f.object.State, path); text.Type() == cty.String && !text.IsNull() {
			texts = append(texts, text.AsString())
		}
	}
	for _, text := range append(texts, f.Name) {
		words := strings.FieldsFunc(strings.ToLower(text), func(r rune) bool { return r > unicode.MaxASCII || !unicode.IsLetter(r) && !unicode.IsDigit(r) })
		if len(words) == 0 || report.Strike(d.strike(text), value) != text {
			continue
		}
		if unicode.IsDigit(rune(words[0][0])) {
			words = slices.Insert(words, 0, kind)
		}
		return strings.Join(words, "_")
	}
	return kind
}
