package plugin

import (
	"context"
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/corbel-iac/corbel/internal/addrs"
	"github.com/corbel-iac/corbel/internal/provider"
	"github.com/corbel-iac/corbel/internal/provider/bundled"
	"github.com/hashicorp/terraform-plugin-framework/providerserver"
	"github.com/hashicorp/terraform-plugin-go/tfprotov5/tf5server"
	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-go/tfprotov6/tf6server"
	"github.com/hashicorp/terraform-plugin-go/tftypes"
	"github.com/stretchr/testify/require"
	"github.com/zclconf/go-cty/cty"
)

func init() {
	register("five", func(address string) error { return tf5server.Serve(address, providerserver.NewProtocol5(fake{})) })
	register("six", func(address string) error { return tf6server.Serve(address, providerserver.NewProtocol6(fake{})) })
	register("odd", func(address string) error {
		fmt.Print("A greeting\nand half a line")
		fmt.Fprintln(os.Stderr, "2026/01/02 03:04:05 [DEBUG] password=hunter2")
		fmt.Fprintln(os.Stderr, `{"@level":"warn","@message":"low on cheese"}`)
		return tf6server.Serve(address, func() tfprotov6.ProviderServer { return odd{providerserver.NewProtocol6(fake{})()} })
	})
}

func register(name string, serve func(address string) error) {
	bundled.Register(source(name).String(), "1.0.0", func(s addrs.Source) error { return serve(s.String()) })
}

func source(name string) addrs.Source {
	return addrs.Source{Host: "example.com", Namespace: "test", Type: name}
}

func start(t testing.TB, name string, options Options) *client {
	t.Helper()
	p, err := Start(t.Context(), Executable{Source: source(name)}, options)
	require.NoError(t, err)
	t.Cleanup(func() { _ = p.Close() })
	return p.(*client)
}

func with(entries ...string) []string { return append(os.Environ(), entries...) }

// thingNamed is the configuration of a fake_thing.
func thingNamed(name string) cty.Value {
	null := cty.NullVal(cty.String)
	return cty.ObjectVal(map[string]cty.Value{"id": null, "name": cty.StringVal(name), "secret": null, "size": cty.NullVal(cty.Number)})
}

func set(object cty.Value, name string, value cty.Value) cty.Value {
	members := object.AsValueMap()
	members[name] = value
	return cty.ObjectVal(members)
}

func creation(name string) provider.ApplyRequest {
	planned := set(thingNamed(name), "id", cty.UnknownVal(cty.String))
	return provider.ApplyRequest{TypeName: "fake_thing", Planned: provider.Object{State: planned}, Config: thingNamed(name)}
}

// odd does what the protocol allows, or old providers do, and the framework never would.
type odd struct{ tfprotov6.ProviderServer }

func (o odd) GetProviderSchema(ctx context.Context, req *tfprotov6.GetProviderSchemaRequest) (*tfprotov6.GetProviderSchemaResponse, error) {
	resp, err := o.ProviderServer.GetProviderSchema(ctx, req)
	if tally := os.Getenv("ODD_TALLY"); tally != "" {
		earlier, _ := os.ReadFile(tally)
		_ = os.WriteFile(tally, append(earlier, '|'), 0o600)
	}
	switch os.Getenv("ODD_SCHEMA") {
	case "hang":
		time.Sleep(time.Hour)
	case "panic":
		panic("no schema today")
	case "needed":
		resp.ServerCapabilities.GetProviderSchemaOptional = false
	}
	port := []*tfprotov6.SchemaAttribute{{Name: "port", Type: tftypes.Number, Required: true}}
	resp.ProviderMeta = &tfprotov6.Schema{Block: &tfprotov6.SchemaBlock{Attributes: port}}
	resp.ResourceSchemas["fake_nest"] = &tfprotov6.Schema{Block: &tfprotov6.SchemaBlock{
		Attributes: []*tfprotov6.SchemaAttribute{
			{Name: "any", Type: tftypes.DynamicPseudoType, Optional: true},
			{Name: "ports", Optional: true, NestedType: &tfprotov6.SchemaObject{Nesting: tfprotov6.SchemaObjectNestingModeMap, Attributes: port}},
		},
		BlockTypes: []*tfprotov6.SchemaNestedBlock{
			{TypeName: "rule", Nesting: tfprotov6.SchemaNestedBlockNestingModeSet, MinItems: 1, MaxItems: 3, Block: &tfprotov6.SchemaBlock{Attributes: port}},
		},
	}}
	resp.ResourceSchemas["fake_broken"] = &tfprotov6.Schema{Block: &tfprotov6.SchemaBlock{
		BlockTypes: []*tfprotov6.SchemaNestedBlock{{TypeName: "rule"}},
	}}
	return resp, err
}

// UpgradeResourceState refuses keys that it does not know, and answers in JSON.
func (odd) UpgradeResourceState(_ context.Context, req *tfprotov6.UpgradeResourceStateRequest) (*tfprotov6.UpgradeResourceStateResponse, error) {
	if strings.Contains(string(req.RawState.JSON), "obsolete") {
		return &tfprotov6.UpgradeResourceStateResponse{Diagnostics: []*tfprotov6.Diagnostic{{Summary: "unsupported attribute"}}}, nil
	}
	return &tfprotov6.UpgradeResourceStateResponse{UpgradedState: &tfprotov6.DynamicValue{JSON: req.RawState.JSON}}, nil
}

// ReadResource answers with the private data as the encoded state.
func (odd) ReadResource(_ context.Context, req *tfprotov6.ReadResourceRequest) (*tfprotov6.ReadResourceResponse, error) {
	if req.ProviderMeta == nil || req.CurrentState == nil {
		panic("a message is absent")
	}
	if string(req.Private) == "defer" {
		return &tfprotov6.ReadResourceResponse{Deferred: &tfprotov6.Deferred{Reason: tfprotov6.DeferredReasonAbsentPrereq}}, nil
	}
	return &tfprotov6.ReadResourceResponse{NewState: &tfprotov6.DynamicValue{MsgPack: req.Private}}, nil
}

func (odd) PlanResourceChange(_ context.Context, req *tfprotov6.PlanResourceChangeRequest) (*tfprotov6.PlanResourceChangeResponse, error) {
	return &tfprotov6.PlanResourceChangeResponse{
		PlannedState: req.ProposedNewState, PlannedPrivate: req.PriorPrivate, UnsafeToUseLegacyTypeSystem: true,
		RequiresReplace: []*tftypes.AttributePath{tftypes.NewAttributePath().WithAttributeName("a").WithElementKeyInt(0).WithElementKeyString("")},
	}, nil
}
