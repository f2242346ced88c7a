package engine_test

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/zclconf/go-cty/cty"
	ctyjson "github.com/zclconf/go-cty/cty/json"

	"github.com/corbel-iac/corbel/infra"
	"github.com/corbel-iac/corbel/internal/addrs"
	"github.com/corbel-iac/corbel/internal/diag"
	"github.com/corbel-iac/corbel/internal/provider"
	"github.com/corbel-iac/corbel/internal/provider/schema"
)

// The bindings of a provider that runs in the test's process, so that tests can count its calls and make it misbehave.
type (
	Fake struct {
		infra.IsProvider `corbel:"v1" source:"example.com/test/fake" version:"1.0.0" constraint:"~> 1.0"`
		Host             infra.String `corbel:"host,optional"`
		Password         infra.String `corbel:"password,optional"`
	}
	// Thing is replaced when its Name or Key changes. Output is its Value, and unknown whenever it changes.
	Thing struct {
		infra.IsResource[Fake] `corbel:"fake_thing"`
		ID                     infra.String            `corbel:"id,computed"`
		Name                   infra.String            `corbel:"name,required"`
		Key                    infra.String            `corbel:"key,optional"`
		Value                  infra.String            `corbel:"value,optional"`
		Output                 infra.String            `corbel:"output,computed"`
		Tags                   infra.Map[infra.String] `corbel:"tags,optional"`
		Secret                 infra.String            `corbel:"secret,optional,sensitive"`
		Token                  infra.String            `corbel:"token,optional,writeonly"`
	}
	Widget struct {
		infra.IsResource[Fake] `corbel:"fake_widget"`
		Name                   infra.String `corbel:"name,required"`
	}
	// Bucket's identity is its name.
	Bucket struct {
		infra.IsResource[Fake] `corbel:"fake_bucket"`
		Name                   infra.String `corbel:"name,required"`
	}
	Look struct {
		infra.IsDataSource[Fake] `corbel:"fake_look"`
		Name                     infra.String `corbel:"name,required"`
		Output                   infra.String `corbel:"output,computed"`
	}
)

var (
	fakeSource = addrs.Source{Host: "example.com", Namespace: "test", Type: "fake"}

	thingSchema = &schema.Resource{
		Version: 1, IdentityVersion: 1,
		Identity: &schema.Block{Attributes: map[string]*schema.Attribute{"id": {Type: cty.String, Required: true}}},
		Block: &schema.Block{Attributes: map[string]*schema.Attribute{
			"id": {Type: cty.String, Computed: true}, "output": {Type: cty.String, Computed: true},
			"name": {Type: cty.String, Required: true}, "key": {Type: cty.String, Optional: true},
			"value": {Type: cty.String, Optional: true}, "tags": {Type: cty.Map(cty.String), Optional: true},
			"secret": {Type: cty.String, Optional: true, Sensitive: true}, "token": {Type: cty.String, Optional: true, WriteOnly: true},
		}},
	}
	bucketSchema = &schema.Resource{
		Version: 1, Block: thingSchema.Block, Identity: &schema.Block{Attributes: map[string]*schema.Attribute{"name": {Type: cty.String, Required: true}}},
	}
	lookSchema = &schema.Resource{Block: &schema.Block{Attributes: map[string]*schema.Attribute{
		"name": {Type: cty.String, Required: true}, "output": {Type: cty.String, Computed: true},
	}}}
	fakeSchema = &provider.Schema{
		Provider: &schema.Block{Attributes: map[string]*schema.Attribute{
			"host": {Type: cty.String, Optional: true}, "password": {Type: cty.String, Optional: true},
		}},
		Resources:    provider.Types{"fake_thing": thingSchema, "fake_widget": thingSchema, "fake_bucket": bucketSchema},
		DataSources:  provider.Types{"fake_look": lookSchema},
		Lists:        provider.Types{"fake_thing": {Block: &schema.Block{}}},
		Capabilities: provider.Capabilities{MoveState: true},
	}
)

// cloud is what all the fake's processes share. An object is found only through the host that made it.
type cloud struct {
	mu      sync.Mutex
	objects map[string]remote
	made    map[string]int
	// calls are spelled "create a", with "@HOST" appended if the provider has one.
	calls   []string
	stopped chan struct{}

	// intercept may block a call, or fail it before it has an effect.
	intercept func(call string) error
	// look gives the output of a data source, and authorize may refuse a password.
	look      func(name string) string
	authorize func(password string) error
	// editPlan and editResult spoil replies.
	editPlan   func(*provider.PlanResponse)
	editResult func(*provider.ApplyResponse) error
}

type remote struct {
	host, token string
	state       cty.Value
}

func newCloud() *cloud {
	return &cloud{objects: map[string]remote{}, made: map[string]int{}, stopped: make(chan struct{}, 100)}
}

// log returns the calls of some kinds, or all.
func (c *cloud) log(kinds ...string) []string {
	c.mu.Lock()
	defer c.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(c.calls), func(call string) bool {
		kind, _, _ := strings.Cut(call, " ")
		return len(kinds) > 0 && !slices.Contains(kinds, kind)
	})
}

func (c *cloud) changes() []string { return c.log("create", "update", "delete") }

func (c *cloud) failOn(calls ...string) {
	c.intercept = func(call string) error {
		if slices.Contains(calls, call) {
			return fmt.Errorf("injected failure of %s", call)
		}
		return nil
	}
}

// editA changes the first object called "a" from outside.
func (c *cloud) editA(attribute string, value cty.Value) {
	const id = "a-1"
	object := c.objects[id]
	object.state = with(object.state, attribute, value)
	c.objects[id] = object
}

func with(object cty.Value, attribute string, value cty.Value) cty.Value {
	members := object.AsValueMap()
	members[attribute] = value
	return cty.ObjectVal(members)
}

func text(object cty.Value, attribute string) string {
	switch value := object.GetAttr(attribute); {
	case !value.IsKnown():
		return "(unknown)"
	case value.IsNull():
		return ""
	default:
		return value.AsString()
	}
}

type process struct {
	// Provider is nil: what process leaves to it is never called.
	provider.Provider
	*cloud
	host       string
	configured bool
}

func (c *cloud) start() provider.Provider {
	p := &process{cloud: c}
	_ = p.call("start", "provider")
	return p
}

func (p *process) call(kind, subject string) diag.List {
	call := kind + " " + subject
	if p.host != "" {
		call += "@" + p.host
	}
	p.mu.Lock()
	p.calls = append(p.calls, call)
	p.mu.Unlock()
	if !p.configured && !slices.Contains([]string{"start", "validate", "upgrade", "move"}, kind) {
		return diag.List{{Summary: "not configured for " + call}}
	}
	if p.intercept != nil {
		return diag.FromError(p.intercept(call))
	}
	return nil
}

func (p *process) Schema() *provider.Schema { return fakeSchema }
func (p *process) Close() error             { return nil }

func (p *process) Stop(context.Context) error {
	p.stopped <- struct{}{}
	return nil
}

func (p *process) ValidateProvider(context.Context, cty.Value) diag.List { return nil }

func (p *process) ValidateDataSource(context.Context, string, cty.Value) diag.List { return nil }

func (p *process) ValidateResource(_ context.Context, _ string, config cty.Value) diag.List {
	if value := text(config, "value"); strings.HasPrefix(value, "bad") {
		return diag.List{{Summary: fmt.Sprintf("%q is not allowed", value), Attribute: "value"}}
	}
	return p.call("validate", text(config, "name"))
}

func (p *process) Configure(_ context.Context, config cty.Value) diag.List {
	if p.configured {
		return diag.List{{Summary: "configured twice"}}
	}
	if p.authorize != nil {
		if err := p.authorize(text(config, "password")); err != nil {
			return diag.FromError(err)
		}
	}
	p.host, p.configured = text(config, "host"), true
	return p.call("configure", "provider")
}

func (p *process) UpgradeState(_ context.Context, request provider.UpgradeRequest) (cty.Value, diag.List) {
	if request.Version == 0 {
		request.JSON = []byte(strings.Replace(string(request.JSON), `"val"`, `"value"`, 1))
	}
	state, err := ctyjson.Unmarshal(request.JSON, thingSchema.Block.Type())
	if err != nil {
		return cty.NilVal, diag.FromError(err)
	}
	return state, p.call("upgrade", text(state, "name"))
}

func (p *process) UpgradeIdentity(_ context.Context, request provider.UpgradeRequest) (cty.Value, diag.List) {
	identity, err := ctyjson.Unmarshal([]byte(strings.Replace(string(request.JSON), `"key"`, `"id"`, 1)), thingSchema.Identity.Type())
	return identity, diag.FromError(err)
}

func identityOf(state cty.Value) cty.Value {
	return cty.ObjectVal(map[string]cty.Value{"id": state.GetAttr("id")})
}

func (p *process) Read(_ context.Context, _ string, current provider.Object) (provider.Object, diag.List) {
	problems := p.call("read", text(current.State, "id"))
	p.mu.Lock()
	defer p.mu.Unlock()
	if object, ok := p.objects[text(current.State, "id")]; ok && object.host == p.host {
		current.State = object.state
	} else {
		current.State = cty.NullVal(thingSchema.Block.Type())
	}
	return current, problems
}

func (p *process) Plan(_ context.Context, request provider.PlanRequest) (provider.PlanResponse, diag.List) {
	planned := request.Prior
	if planned.State = request.Proposed; !planned.State.RawEquals(request.Prior.State) {
		planned.State = with(planned.State, "output", cty.UnknownVal(cty.String))
	}
	if request.Prior.State.IsNull() {
		planned.State = with(planned.State, "id", cty.UnknownVal(cty.String))
	}
	response := provider.PlanResponse{Planned: planned, RequiresReplace: []cty.Path{cty.GetAttrPath("name"), cty.GetAttrPath("key")}}
	if p.editPlan != nil {
		p.editPlan(&response)
	}
	return response, p.call("plan", text(request.Config, "name"))
}

func (p *process) Apply(_ context.Context, request provider.ApplyRequest) (provider.ApplyResponse, diag.List) {
	response := provider.ApplyResponse{New: provider.Object{State: cty.NullVal(thingSchema.Block.Type())}}
	kind, state := "update", request.Planned.State
	var subject string
	if request.Prior.IsNull() {
		kind, subject = "create", text(state, "name")
	} else if subject = text(request.Prior, "id"); state.IsNull() {
		kind = "delete"
	}
	if kind != "create" && (string(request.Planned.Private) != "receipt "+subject || !request.Planned.Identity.RawEquals(identityOf(request.Prior))) {
		return response, diag.List{{Summary: "the private data or the identity was lost"}}
	}
	if problems := p.call(kind, subject); problems != nil {
		return response, problems
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	if kind == "delete" {
		delete(p.objects, subject)
	} else {
		if kind == "create" {
			p.made[subject]++
			state = with(state, "id", cty.StringVal(fmt.Sprintf("%s-%d", subject, p.made[subject])))
		}
		state = with(state, "output", cty.StringVal(text(state, "value")))
		p.objects[text(state, "id")] = remote{p.host, text(request.Config, "token"), state}
		response.New = provider.Object{State: state, Identity: identityOf(state), Private: []byte("receipt " + text(state, "id"))}
	}
	if p.editResult != nil {
		err := p.editResult(&response)
		return response, diag.FromError(err)
	}
	return response, nil
}

func (p *process) Import(_ context.Context, request provider.ImportRequest) ([]provider.Imported, diag.List) {
	switch {
	case request.Identity.IsNull():
	case request.TypeName == "fake_bucket":
		request.ID = text(request.Identity, "name") + "-1"
	default:
		request.ID = text(request.Identity, "id")
	}
	stub := with(thingSchema.Block.Empty(), "id", cty.StringVal(request.ID))
	object := provider.Object{State: stub, Identity: identityOf(stub), Private: []byte("receipt " + request.ID)}
	return []provider.Imported{{TypeName: request.TypeName, Object: object}}, p.call("import", request.ID)
}

func (p *process) Move(_ context.Context, request provider.MoveRequest) (provider.Object, diag.List) {
	state, err := ctyjson.Unmarshal(request.Source.JSON, thingSchema.Block.Type())
	if err != nil {
		return provider.Object{}, diag.FromError(err)
	}
	return provider.Object{State: state, Identity: identityOf(state), Private: request.SourcePrivate}, p.call("move", request.Source.TypeName)
}

func (p *process) ReadDataSource(_ context.Context, _ string, config cty.Value) (cty.Value, diag.List) {
	name := text(config, "name")
	output := "seen-" + name
	if p.look != nil {
		output = p.look(name)
	}
	return with(config, "output", cty.StringVal(output)), p.call("look", name)
}
