package statefile

import (
	"cmp"
	"slices"

	"github.com/corbel-iac/corbel/internal/addrs"
	"github.com/corbel-iac/corbel/runtime/internal/state"
)

// Resource is an element of a state file's "resources".
type Resource struct {
	// Instances all belong to one resource.
	Instances []Instance
	Extra     state.Extra
}

// Instance is an object and its address.
type Instance struct {
	Addr   addrs.Object
	Object *state.Object
}

// Resource writes r, which has at least one instance.
func (e *Encoder) Resource(r Resource) {
	first := r.Instances[0]
	// Terraform gives all instances one provider block. If that has for_each, each names its instance of it.
	block, keyed := first.Object.Provider, slices.IndexFunc(r.Instances, func(i Instance) bool { return i.Object.Provider.Keyed() })
	e.JSON.ObjStart()
	e.resourceAddress(first.Addr.Instance.Resource)
	e.extra(r.Extra, resourceDepth)
	if keyed < 0 {
		e.Text("provider", spellProvider(block))
	} else {
		block = r.Instances[keyed].Object.Provider.Block()
	}
	Array(e, "instances", r.Instances, func(i Instance) {
		e.JSON.ObjStart()
		e.instanceAddress(i.Addr)
		own, told := i.Object.Provider, block
		if keyed >= 0 {
			if own.Block() == block {
				told = own
			}
			e.Text("provider", spellProvider(told))
		}
		if own != told {
			// A run stopped while it moved the instances to another configuration. Terraform has no word for that.
			e.Text(providerKey, spellProvider(own))
		}
		e.objectMembers(i.Object)
		e.JSON.ObjEnd()
	})
	e.JSON.ObjEnd()
}

// Resource reads an element of "resources".
func (d *Decoder) Resource() (r Resource) {
	var addr addrs.Resource
	var shared addrs.ProviderConfig
	for key := range d.Members() {
		switch string(key) {
		case "provider":
			shared = d.provider()
		case "instances":
			for range d.Elements() {
				if r.Instances = append(r.Instances, d.instance()); len(r.Instances) > MaxObjects {
					d.fail(ErrTooManyObjects)
				}
			}
		default:
			if !d.resourceAddress(key, &addr) {
				d.keep(&r.Extra, key)
			}
		}
	}
	d.checkResource(addr)
	for i := range r.Instances {
		r.Instances[i].Addr.Instance.Resource = addr
		if object := r.Instances[i].Object; object.Provider == (addrs.ProviderConfig{}) {
			if shared == (addrs.ProviderConfig{}) {
				d.Failf("%s has no provider", addr)
			}
			object.Provider = shared
		}
	}
	return r
}

func (e *Encoder) objectMembers(o *state.Object) {
	if o.Tainted {
		e.Text("status", "tainted")
	}
	e.Uint("schema_version", o.SchemaVersion)
	e.raw("attributes", o.Attributes, instanceDepth)
	if o.FlatAttributes != nil {
		object(e, "attributes_flat", o.FlatAttributes, e.str)
	}
	Array(e, "sensitive_attributes", o.SensitivePaths, e.path)
	if len(o.EchoPaths) > 0 {
		Array(e, echoKey, o.EchoPaths, e.path)
	}
	e.Uint("identity_schema_version", o.IdentitySchemaVersion)
	e.raw("identity", o.Identity, instanceDepth)
	if len(o.Private) > 0 {
		e.JSON.FieldStart("private")
		e.JSON.Base64(o.Private)
	}
	if closure := o.Dependencies.Closure(); len(closure) > 0 {
		Array(e, "dependencies", closure, e.Dependency)
	}
	e.flag("create_before_destroy", o.CreateBeforeDestroy)
	e.flag("skip_destroy", o.SkipDestroy)
	e.flag(preventDestroyKey, o.PreventDestroy)
	e.Text(replaceKey, string(o.Owed))
	e.settings(o.Settings)
	e.extra(o.Extra, instanceDepth)
}

func (d *Decoder) instance() Instance {
	var addr addrs.Object
	o := &state.Object{}
	for key := range d.Members() {
		switch string(key) {
		case "provider":
			o.Provider = cmp.Or(o.Provider, d.provider())
		case providerKey:
			o.Provider = d.provider()
		case "status":
			o.Tainted = d.tainted()
		case "schema_version":
			o.SchemaVersion = d.Uint()
		case "attributes":
			o.Attributes = d.rawObject()
		case "attributes_flat":
			o.FlatAttributes = d.flatAttributes()
		case "sensitive_attributes":
			o.SensitivePaths = d.paths()
		case echoKey:
			o.EchoPaths = d.paths()
		case "identity_schema_version":
			o.IdentitySchemaVersion = d.Uint()
		case "identity":
			o.Identity = d.rawObject()
		case "private":
			o.Private = d.base64()
		case "dependencies":
			o.Dependencies = state.NewDependencies(d.Dependencies())
		case "create_before_destroy":
			o.CreateBeforeDestroy = d.flag()
		case "skip_destroy":
			o.SkipDestroy = d.flag()
		case replaceKey:
			o.Owed = state.Replacement(d.word())
		case settingsKey:
			o.Settings = d.settings()
		case preventDestroyKey:
			o.PreventDestroy = d.flag()
		default:
			if !d.instanceAddress(key, &addr) {
				d.keep(&o.Extra, key)
			}
		}
	}
	return Instance{addr, o}
}

func (d *Decoder) tainted() bool {
	status := d.word()
	if status != "" && status != "tainted" {
		d.Failf(`expected "tainted", found %.40q`, status)
	}
	return status != ""
}

func (d *Decoder) flatAttributes() map[string]string {
	attributes := map[string]string{}
	for name := range d.Members() {
		attributes[string(name)] = d.Text()
	}
	return attributes
}

// Dependency writes the address of a resource.
func (e *Encoder) Dependency(dependency state.Dependency) { e.str(dependency.String()) }

// Dependencies reads an array of resource addresses.
func (d *Decoder) Dependencies() []state.Dependency {
	list := d.dependencyList[:0]
	for range d.Elements() {
		text := d.addressText()
		dependency, ok := d.dependencies[string(text)]
		if !ok {
			resource, err := parseDependency(string(text))
			d.fail(err)
			dependency = state.On(resource)
			d.dependencies[string(text)] = dependency
		}
		list = append(list, dependency)
		if d.dependencyCount++; d.dependencyCount > state.MaxDependencies {
			d.fail(state.ErrTooManyDependencies)
		}
	}
	d.dependencyList = list
	return slices.Clone(list)
}
