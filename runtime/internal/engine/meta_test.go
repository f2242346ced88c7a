package engine_test

import (
	"context"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/zclconf/go-cty/cty"

	"github.com/corbel-iac/corbel/infra"
	"github.com/corbel-iac/corbel/infra/tf"
	"github.com/corbel-iac/corbel/internal/diag"
	"github.com/corbel-iac/corbel/internal/provider"
	"github.com/corbel-iac/corbel/internal/provider/schema"
)

// metered logs the provider_meta that comes with each apply.
type metered struct {
	*process
	agent string
}

func (metered) Schema() *provider.Schema {
	all := *fakeSchema
	all.Meta = &schema.Block{Attributes: map[string]*schema.Attribute{"agent": {Type: cty.String, Optional: true}}}
	return &all
}

func (m metered) WithMeta(meta cty.Value) (provider.Provider, error) {
	return metered{m.process, text(meta, "agent")}, nil
}

func (m metered) Apply(ctx context.Context, request provider.ApplyRequest) (provider.ApplyResponse, diag.List) {
	_ = m.call("meta", text(request.Config, "name")+":"+m.agent)
	return m.process.Apply(ctx, request)
}

func TestProviderMetaGoesWithTheResourcesOfItsModule(t *testing.T) {
	s := newStack(t)
	require.NoError(t, os.WriteFile(filepath.Join(s.options.Dir, "main.tf"), []byte(`
		terraform {
		  required_providers { fake = { source = "example.com/test/fake" } }
		  provider_meta "fake" { agent = "kit" }
		}
		resource "fake_thing" "inner" { name = "inner" }`), 0o600))
	p := func(root *infra.Scope) {
		thing(root, "outer", Thing{})
		tf.Include(root.Module("kit"), s.options.Dir)
	}
	s.fail(p, "takes no provider_meta")

	s.options.InProcess[fakeSource] = func() provider.Provider { return metered{process: s.start().(*process)} }
	s.apply(p)
	assert.ElementsMatch(t, list("meta outer:", "meta inner:kit"), s.log("meta"))
}
