package differential

import (
	"fmt"
	"slices"

	"github.com/corbel-iac/corbel/infra"
	"github.com/corbel-iac/corbel/internal/testing/recorder/rec"
)

// declared is what other items can use of an item. Each string covers all of its instances.
type declared struct {
	id, output, name, password infra.String
	dependsOn                  infra.Option
	triggers                   infra.ResourceOption
}

// inputs is what an item's links add to its declaration.
type inputs struct {
	name         infra.String
	keys, values []infra.String
	tags         map[string]infra.String
	shared       []infra.Option
	lifecycle    []infra.ResourceOption
}

func (d *design) inputsOf(it *item, done map[*item]declared) inputs {
	in := inputs{tags: map[string]infra.String{"value": infra.Str(it.value)}}
	for _, l := range d.liveLinks(it) {
		switch target := done[l.to]; {
		case l.via == dependsOn:
			in.shared = append(in.shared, target.dependsOn)
		case l.via == trigger:
			in.lifecycle = append(in.lifecycle, target.triggers)
		case l.via == nameInValue:
			in.values = append(in.values, target.name)
		case l.via == idInValue || it.data:
			in.values = append(in.values, target.id)
		case l.via == outputInValue:
			in.values = append(in.values, target.output)
		case l.via == idInKey:
			in.keys = append(in.keys, target.id)
		case l.via == passwordInTag:
			in.tags[l.to.name] = target.password
		}
	}
	return in
}

func joined(parts []infra.String, last string) infra.String {
	if len(parts) == 0 {
		return infra.Str(last)
	}
	return infra.Join("", infra.ListOf(append(slices.Clip(parts), infra.Str(last))...))
}

func (d *design) add(s *infra.Scope, it *item, in inputs) declared {
	options := in.lifecycle
	for _, option := range in.shared {
		options = append(options, option)
	}
	if it.createFirst {
		options = append(options, infra.CreateBeforeDestroy())
	}
	if d.protected == it {
		options = append(options, infra.PreventDestroy())
	}
	if it.ignored == "all" {
		options = append(options, infra.IgnoreAllChanges())
	} else if it.ignored != "" {
		options = append(options, infra.IgnoreChanges(func(self *rec.Object) infra.Fields {
			return map[string]infra.Fields{"key": {self.Key}, "value": {self.Value}, "tag": {self.Tags.Get("value")}}[it.ignored]
		}))
	}
	named := func(name infra.String) rec.Object {
		return rec.Object{Name: name, Key: joined(in.keys, it.key), Value: joined(in.values, it.value), Tags: infra.MapOf(in.tags)}
	}
	switch it.repetition {
	case counted:
		all := infra.Count(s, it.label, it.size, func(i infra.Number) rec.Object { return named(infra.Format("%s.%d", in.name, i)) }, options...)
		return over(all, infra.DependsOn(all), infra.ReplaceTriggeredBy(all))
	case keyed:
		names := map[string]infra.String{}
		for i := range it.size {
			names[fmt.Sprint(i)] = infra.Format("%s.%d", in.name, i)
		}
		elements := infra.MapOf(names)
		if ids := slices.Concat(in.keys, in.values); d.rounds && len(ids) > 0 {
			elements = infra.ToMap(infra.Keys(elements), func(key infra.String) (infra.String, infra.String) {
				return infra.Format("%s-%s", key, ids[0]), infra.Format("%s.%s", in.name, key)
			})
		}
		all := infra.ForEach(s, it.label, elements, func(_, name infra.String) rec.Object { return named(name) }, options...)
		return over(infra.Values(all), infra.DependsOn(all), infra.ReplaceTriggeredBy(all))
	}
	one := infra.Add(s, it.label, named(in.name), options...)
	if slices.Contains(d.imports, it) {
		infra.Import(s, one, it.name+"-0")
	}
	triggers := []infra.ResourceOption{infra.ReplaceTriggeredBy(one), infra.ReplaceTriggeredBy(one.ID), infra.ReplaceTriggeredBy(one.Value)}
	return declared{one.ID, one.Output, one.Name, one.Password, infra.DependsOn(one), triggers[int(it.name[len(it.name)-1])%len(triggers)]}
}

func over(all infra.List[rec.Object], dependsOn infra.Option, triggers infra.ResourceOption) declared {
	each := func(field func(rec.Object) infra.String) infra.String {
		return infra.Join(",", infra.Transform(all, field))
	}
	return declared{
		id:        each(func(o rec.Object) infra.String { return o.ID }),
		output:    each(func(o rec.Object) infra.String { return o.Output }),
		name:      each(func(o rec.Object) infra.String { return o.Name }),
		password:  each(func(o rec.Object) infra.String { return o.Password }),
		dependsOn: dependsOn, triggers: triggers,
	}
}

// read declares a lookup, which finds something if its only link gives one ID.
func read(s *infra.Scope, it *item, in inputs) declared {
	var options []infra.ReadOption
	for _, option := range in.shared {
		options = append(options, option)
	}
	lookup := infra.Read(s, it.label, rec.DataLookup{Name: in.name, ID: joined(in.values, "")}, options...)
	return declared{lookup.ID, lookup.Value, lookup.Name, infra.Sensitive(lookup.Value), infra.DependsOn(lookup), nil}
}
