package endtoend

import (
	"context"
	"fmt"
	"os"
	"strconv"
	"time"

	"github.com/hashicorp/terraform-plugin-framework/datasource"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/provider"
	providerschema "github.com/hashicorp/terraform-plugin-framework/provider/schema"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"

	"github.com/corbel-iac/corbel/infra"
	"github.com/corbel-iac/corbel/runtime/bundle"
)

func init() { bundle.Register("example.com/test/wild", "1.0.0", newWild) }

// Wild is the binding of a provider whose things do as their Act says.
type Wild struct {
	infra.IsProvider `corbel:"v1" source:"example.com/test/wild" version:"1.0.0" constraint:"~> 1.0"`

	Zone infra.String `corbel:"zone,optional"`
}

// Thing is the binding of wild_thing. Maker is the zone and the ID of the process that made it.
type Thing struct {
	infra.IsResource[Wild] `corbel:"wild_thing"`

	Act   infra.String `corbel:"act,required"`
	Maker infra.String `corbel:"maker,computed"`
}

type wild struct{ zone *string }

// newWild leaves a file in the working directory for each process.
func newWild() provider.Provider {
	leaveMark("started")
	return &wild{}
}

func leaveMark(kind string) { _ = os.WriteFile(kind+"-"+strconv.Itoa(os.Getpid()), nil, 0o600) }

func (*wild) Metadata(_ context.Context, _ provider.MetadataRequest, resp *provider.MetadataResponse) {
	resp.TypeName = "wild"
}

func (*wild) Schema(_ context.Context, _ provider.SchemaRequest, resp *provider.SchemaResponse) {
	resp.Schema.Attributes = map[string]providerschema.Attribute{"zone": providerschema.StringAttribute{Optional: true}}
}

func (w *wild) Configure(ctx context.Context, req provider.ConfigureRequest, _ *provider.ConfigureResponse) {
	req.Config.GetAttribute(ctx, path.Root("zone"), &w.zone)
}

func (w *wild) Resources(context.Context) []func() resource.Resource {
	return []func() resource.Resource{func() resource.Resource { return thing{w} }}
}

func (*wild) DataSources(context.Context) []func() datasource.DataSource { return nil }

type thing struct{ provider *wild }

func (thing) Metadata(_ context.Context, _ resource.MetadataRequest, resp *resource.MetadataResponse) {
	resp.TypeName = "wild_thing"
}

func (thing) Schema(_ context.Context, _ resource.SchemaRequest, resp *resource.SchemaResponse) {
	resp.Schema.Attributes = map[string]schema.Attribute{
		"act":   schema.StringAttribute{Required: true},
		"maker": schema.StringAttribute{Computed: true},
	}
}

func (t thing) Create(ctx context.Context, req resource.CreateRequest, resp *resource.CreateResponse) {
	var act, zone string
	req.Plan.GetAttribute(ctx, path.Root("act"), &act)
	switch act {
	case "panic":
		panic("the oven is on fire")
	case "hang":
		fmt.Fprintln(os.Stderr, "still thinking")
		leaveMark("hanging")
		time.Sleep(time.Hour)
	case "lie":
		act = "something else"
	}
	if t.provider.zone != nil {
		zone = *t.provider.zone
	}
	resp.State.SetAttribute(ctx, path.Root("act"), act)
	resp.State.SetAttribute(ctx, path.Root("maker"), fmt.Sprint(zone, " ", os.Getpid()))
}

func (thing) Read(context.Context, resource.ReadRequest, *resource.ReadResponse)       {}
func (thing) Update(context.Context, resource.UpdateRequest, *resource.UpdateResponse) {}
func (thing) Delete(context.Context, resource.DeleteRequest, *resource.DeleteResponse) {}
