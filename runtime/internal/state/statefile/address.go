package statefile

import (
	"cmp"
	"math"
	"regexp"
	"strings"

	"github.com/go-faster/jx"

	"github.com/corbel-iac/corbel/internal/addrs"
	"github.com/corbel-iac/corbel/runtime/internal/state"
)

// maxAddressLength keeps absurd text from HCL's parser.
const maxAddressLength = 64 << 10

func (e *Encoder) resourceAddress(r addrs.Resource) {
	e.Text("module", string(r.Module))
	e.Text("mode", r.Mode.String())
	e.Text("type", r.Type)
	e.Text("name", r.Name)
}

// resourceAddress reads the value of key into r, or returns false if key is no part of such an address.
func (d *Decoder) resourceAddress(key []byte, r *addrs.Resource) bool {
	switch string(key) {
	case "module":
		r.Module = d.module()
	case "mode":
		if mode := d.word(); mode == addrs.Data.String() {
			r.Mode = addrs.Data
		} else if mode != addrs.Managed.String() {
			d.Failf(`expected "managed" or "data", found %.40q`, mode)
		}
	case "type":
		r.Type = d.word()
	case "name":
		r.Name = d.Text()
	default:
		return false
	}
	return true
}

func (d *Decoder) checkResource(r addrs.Resource) {
	if r.Type == "" || r.Name == "" {
		d.Failf("a resource lacks its type or its name")
	}
}

func (d *Decoder) module() addrs.Module {
	text := d.addressText()
	module, ok := d.modules[string(text)]
	if !ok {
		var err error
		module, err = addrs.ParseModule(string(text))
		d.fail(err)
		d.modules[string(text)] = module
	}
	return module
}

func (d *Decoder) addressText() []byte {
	text := d.bytes()
	if len(text) > maxAddressLength {
		d.Failf("an address is longer than %d bytes", maxAddressLength)
		return nil
	}
	return text
}

func (e *Encoder) instanceAddress(addr addrs.Object) {
	switch key := addr.Instance.Key; key.Kind {
	case addrs.IntKeyKind:
		e.Uint("index_key", uint64(key.Index))
	case addrs.StringKeyKind:
		e.JSON.FieldStart("index_key")
		e.str(key.Text)
	case addrs.NoKeyKind:
	}
	e.Text("deposed", addr.Deposed)
}

// instanceAddress is like resourceAddress, for what tells the objects of a resource apart.
func (d *Decoder) instanceAddress(key []byte, addr *addrs.Object) bool {
	switch string(key) {
	case "index_key":
		addr.Instance.Key = d.instanceKey()
	case "deposed":
		if addr.Deposed = d.Text(); len(addr.Deposed) != 8 && addr.Deposed != "" {
			d.Failf("expected eight characters, found %.40q", addr.Deposed)
		}
	default:
		return false
	}
	return true
}

func (d *Decoder) instanceKey() addrs.Key {
	if d.json.Next() == jx.String {
		return addrs.StringKey(d.Text())
	}
	if !d.at(jx.Number) {
		return addrs.NoKey
	}
	index := d.Uint()
	if index > math.MaxInt32 {
		d.Failf("%d is too large", index)
	}
	return addrs.IntKey(int(index))
}

// Address writes the address of an object, in the members that a state file spreads it over.
func (e *Encoder) Address(addr addrs.Object) {
	e.JSON.ObjStart()
	e.resourceAddress(addr.Instance.Resource)
	e.instanceAddress(addr)
	e.JSON.ObjEnd()
}

// Address reads the address of an object.
func (d *Decoder) Address() (addr addrs.Object) {
	for key := range d.Members() {
		if !d.resourceAddress(key, &addr.Instance.Resource) && !d.instanceAddress(key, &addr) {
			d.Failf("unknown key")
		}
	}
	d.checkResource(addr.Instance.Resource)
	return addr
}

// Operation writes a provider call.
func (e *Encoder) Operation(operation state.Operation) {
	e.JSON.ObjStart()
	e.JSON.FieldStart(string(operation.Action))
	e.Address(operation.Addr)
	e.JSON.ObjEnd()
}

// Operation reads a provider call.
func (d *Decoder) Operation() (operation state.Operation) {
	for action := range d.Members() {
		operation = state.Operation{Action: state.Action(action), Addr: d.Address()}
	}
	if a := operation.Action; a != state.Create && a != state.Update && a != state.Delete {
		d.Failf("%.40q is not an action", a)
	}
	return operation
}

var plainDependency = regexp.MustCompile(`^(?:((?:module\.[A-Za-z_][\w-]*\.)+))?(data\.)?([A-Za-z_][\w-]*)\.([A-Za-z_][\w-]*)$`)

// parseDependency spares the usual address the cost of HCL's parser. Terraform 0.12 wrote instance keys.
func parseDependency(text string) (addrs.Declaration, error) {
	if match := plainDependency.FindStringSubmatch(text); match != nil && match[3] != "module" && match[3] != "data" {
		r := addrs.Declaration{Module: addrs.Call(strings.TrimSuffix(match[1], ".")), Type: match[3], Name: match[4]}
		if match[2] != "" {
			r.Mode = addrs.Data
		}
		return r, nil
	}
	instance, err := addrs.ParseInstance(text)
	return instance.Declaration(), err
}

func spellProvider(p addrs.ProviderConfig) string {
	source := p.Source
	source.Host = cmp.Or(source.Host, addrs.OpenTofuHost)
	text := string(p.Module.Join(addrs.Module(`provider["` + source.String() + `"]`)))
	if p.Alias != "" {
		text += "." + p.Alias
	}
	return text
}

func (d *Decoder) provider() addrs.ProviderConfig {
	text := d.addressText()
	p, ok := d.providers[string(text)]
	if !ok && len(text) > 0 {
		if p, ok = parseProvider(string(text)); !ok {
			d.Failf(`%.200q is not an address such as provider["HOST/NAMESPACE/TYPE"].ALIAS`, text)
		}
		d.providers[string(text)] = p
	}
	return p
}

// providerAddress captures the module, the source or else Terraform 0.12's bare type, the alias and the key.
var providerAddress = regexp.MustCompile(`^(?:(module\.[^.]+(?:\.module\.[^.]+)*)\.)?provider(?:\["([^"]+)"\]|\.([\w-]+))(?:\.([^.\[]+)(\[.+\])?)?$`)

func parseProvider(text string) (addrs.ProviderConfig, bool) {
	match := providerAddress.FindStringSubmatch(text)
	if match == nil {
		return addrs.ProviderConfig{}, false
	}
	module, moduleErr := addrs.ParseModule(match[1])
	source, sourceErr := addrs.ParseSource(cmp.Or(match[2], "hashicorp/"+match[3]))
	if match[3] == addrs.BuiltIn.Type {
		source, sourceErr = addrs.BuiltIn, nil
	}
	keyed, keyErr := addrs.ParseInstance("provider.alias" + match[5])
	return addrs.ProviderConfig{Module: module, Source: source, Alias: match[4]}.Instance(keyed.Key),
		cmp.Or(moduleErr, sourceErr, keyErr) == nil
}
