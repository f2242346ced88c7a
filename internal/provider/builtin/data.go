package builtin

import (
	"context"
	"encoding/json"
	"strings"

	"github.com/google/uuid"
	"github.com/zclconf/go-cty/cty"
	ctyjson "github.com/zclconf/go-cty/cty/json"

	"github.com/corbel-iac/corbel/internal/diag"
	"github.com/corbel-iac/corbel/internal/provider"
	"github.com/corbel-iac/corbel/internal/provider/schema"
)

var dataBlock = &schema.Block{
	Description: "Keeps a value in state, or stands for something that other resources should be replaced with.",
	Attributes: map[string]*schema.Attribute{
		"id":               {Type: cty.String, Computed: true, Description: "A unique string that changes with each replacement."},
		"input":            {Type: cty.DynamicPseudoType, Optional: true, Description: "A value to keep."},
		"output":           {Type: cty.DynamicPseudoType, Computed: true, Description: "The input, once it has been applied."},
		"triggers_replace": {Type: cty.DynamicPseudoType, Optional: true, Description: "Any change to this value replaces the resource."},
	},
}

// UpgradeState implements provider.Provider.
func (Provider) UpgradeState(_ context.Context, request provider.UpgradeRequest) (cty.Value, diag.List) {
	var stored map[string]json.RawMessage
	err := json.Unmarshal(request.JSON, &stored)
	members := dataBlock.Empty().AsValueMap()
	for name, attribute := range dataBlock.Attributes {
		if raw, ok := stored[name]; ok && err == nil {
			members[name], err = ctyjson.Unmarshal(raw, attribute.Type)
		}
	}
	if err != nil {
		return cty.NilVal, unreadable(err)
	}
	return cty.ObjectVal(members), nil
}

func unreadable(err error) diag.List {
	return diag.List{diag.Errorf(diag.Pos{}, "the stored object cannot be read: %v", err).Mend("Restore the state from its backup, or drop the object with state rm.")}
}

// Read finds no drift: the object exists only in state.
func (Provider) Read(_ context.Context, _ string, current provider.Object) (provider.Object, diag.List) {
	return current, nil
}

// Plan implements provider.Provider.
func (Provider) Plan(_ context.Context, request provider.PlanRequest) (provider.PlanResponse, diag.List) {
	var response provider.PlanResponse
	if request.Proposed.IsNull() {
		response.Planned.State = cty.NullVal(dataBlock.Type())
		return response, nil
	}
	prior, planned := request.Prior.State, request.Proposed.AsValueMap()
	if !prior.IsNull() && !prior.GetAttr("triggers_replace").RawEquals(planned["triggers_replace"]) {
		response.RequiresReplace = []cty.Path{cty.GetAttrPath("triggers_replace")}
	}
	switch input := planned["input"]; {
	case prior.IsNull() || response.RequiresReplace != nil:
		planned["id"], planned["output"] = cty.UnknownVal(cty.String).RefineNotNull(), input
		if !input.IsNull() {
			planned["output"] = cty.UnknownVal(input.Type())
		}
	case !prior.GetAttr("input").RawEquals(input):
		planned["output"] = cty.UnknownVal(input.Type())
	}
	response.Planned.State = cty.ObjectVal(planned)
	return response, nil
}

// Apply implements provider.Provider.
func (Provider) Apply(_ context.Context, request provider.ApplyRequest) (provider.ApplyResponse, diag.List) {
	if request.Planned.State.IsNull() {
		return provider.ApplyResponse{New: provider.Object{State: cty.NullVal(dataBlock.Type())}}, nil
	}
	members := request.Planned.State.AsValueMap()
	if !members["id"].IsKnown() {
		members["id"] = cty.StringVal(uuid.NewString())
	}
	if !members["output"].IsKnown() {
		members["output"] = members["input"]
	}
	return provider.ApplyResponse{New: provider.Object{State: cty.ObjectVal(members)}}, nil
}

// Import takes any ID.
func (Provider) Import(_ context.Context, request provider.ImportRequest) ([]provider.Imported, diag.List) {
	if !request.Identity.IsNull() {
		return nil, diag.List{diag.Errorf(diag.Pos{}, "terraform_data has no identity").Mend("Import it by ID.")}
	}
	members := dataBlock.Empty().AsValueMap()
	members["id"] = cty.StringVal(request.ID)
	return []provider.Imported{{TypeName: request.TypeName, Object: provider.Object{State: cty.ObjectVal(members)}}}, nil
}

// Move takes over a null_resource, whose triggers become triggers_replace.
func (Provider) Move(_ context.Context, request provider.MoveRequest) (provider.Object, diag.List) {
	if request.Source.TypeName != "null_resource" || !strings.HasSuffix(request.SourceProvider, "/hashicorp/null") {
		return provider.Object{}, diag.List{diag.Errorf(diag.Pos{}, "a %s cannot become a terraform_data", request.Source.TypeName).
			Mend("Only a null_resource of hashicorp/null can be moved to this type.")}
	}
	source, err := ctyjson.Unmarshal(request.Source.JSON, cty.Object(map[string]cty.Type{"id": cty.String, "triggers": cty.Map(cty.String)}))
	if err != nil {
		return provider.Object{}, unreadable(err)
	}
	members := dataBlock.Empty().AsValueMap()
	members["id"] = source.GetAttr("id")
	if triggers := source.GetAttr("triggers"); !triggers.IsNull() {
		// An object, because that is what a map written out in a program evaluates to.
		members["triggers_replace"] = cty.ObjectVal(triggers.AsValueMap())
	}
	return provider.Object{State: cty.ObjectVal(members)}, nil
}
