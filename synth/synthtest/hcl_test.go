package synthtest_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/corbel-iac/corbel/infra"
	"github.com/corbel-iac/corbel/infra/tf"
	"github.com/corbel-iac/corbel/providers/local"
	"github.com/corbel-iac/corbel/providers/random"
	"github.com/corbel-iac/corbel/providers/tls"
	"github.com/corbel-iac/corbel/synth/synthtest"
)

func included(s *infra.Scope) { tf.Include(s, "testdata/sites") }

var hosts = synthtest.Given("data.local_file", map[string]any{"content": "www,api"})

func TestValuesInsideHCLModules(t *testing.T) {
	g := synthtest.Synth(t, included, hosts, synthtest.Placeholders(),
		synthtest.Given(`module.site["b.org"].random_pet.owner`, random.Pet{ID: infra.Str("cat")}))

	assert.Len(t, g.Instances("module.site.local_file.page"), 4)
	assert.Equal(t, "api.b.org by cat", content(g, `module.site["b.org"].local_file.page["api"]`))
	assert.Equal(t, `www.a.com by ${module.site["a.com"].random_pet.owner.id}`, content(g, `module.site["a.com"].local_file.page["www"]`))
	assert.Equal(t, "a.com", synthtest.Value(g, synthtest.Output[infra.String](g, `module.site["a.com"].subject`)))
	assert.Equal(t, "cat", synthtest.Value(g, synthtest.Output[infra.String](g, "owner")))
	assert.True(t, g.Lifecycle("module.site.random_pet.owner").PreventDestroy)

	request := synthtest.Resource[tls.CertRequest](g, `module.site["b.org"].tls_cert_request.this`)
	assert.Equal(t, "b.org", synthtest.Value(g, synthtest.Items(g, request.Subject)[0].CommonName))
	assert.False(t, synthtest.IsSet(request.DNSNames))

	var names []string
	synthtest.AssertEach(g, func(_ string, file local.File) error {
		names = append(names, synthtest.Value(g, file.Filename))
		return nil
	})
	assert.Equal(t, []string{"a.com/api", "a.com/www", "b.org/api", "b.org/www"}, names)
}

func TestHCLModulesRefuseInputs(t *testing.T) {
	for message, options := range map[string][]synthtest.Option{
		"A domain has a dot.": {vars("domains", []string{"localhost"})},
		"not a valid number":  {vars("length", "long")},
		"A site has a host.":  {synthtest.Given("data.local_file", map[string]any{"content": ""})},
	} {
		synthtest.AssertRefused(t, included, message, options...)
		assert.Contains(t, reported(func(t synthtest.T) { synthtest.Synth(t, included, options...) }), message)
	}
}
