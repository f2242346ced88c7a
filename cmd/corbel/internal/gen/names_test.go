package gen_test

import (
	"go/build"
	"go/types"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/corbel-iac/corbel/internal/provider/schema"
)

// Users' programs spell these names, so no entry may ever change.
var typeNames = map[string]string{
	"acme_s3_bucket":     "S3Bucket",
	"acme_db_instance":   "DBInstance",
	"acme_rule_set":      "RuleSet",
	"acme_ruleset":       "Ruleset",
	"acme_phase1":        "Phase1",
	"acme_phase_1":       "Phase_1",
	"acme_type":          "Type",
	"acme_load_test":     "LoadTest",
	"acme_host_windows":  "HostWindows",
	"acme_host_arm64":    "HostArm64",
	"acme_is_resource":   "IsResource",
	"acme_resource":      "Resource",
	"acme_data":          "Data",
	"acme":               "Acme",
	"other_thing":        "OtherThing",
	"acme_3d_model":      "Resource_3dModel",
	"acme_provider":      "ResourceProvider",
	"acme_data_lake":     "ResourceDataLake",
	"acme_resource_pool": "ResourcePool",

	"acme_resource_provider":  "ResourceResourceProvider",
	"acme_resource_data_lake": "ResourceResourceDataLake",

	"data.acme_lake":      "DataLake",
	"data.acme_data_lake": "DataDataLake",
	"data.acme_s3_bucket": "DataS3Bucket",
	"data.acme":           "DataAcme",
}

func TestTypeNames(t *testing.T) {
	all := acmeNamed(slices.Collect(maps.Keys(typeNames))...)
	assert.Equal(t, typeNames, compile(t, all).topLevel())

	platform := build.Default
	platform.GOOS, platform.GOARCH = "linux", "amd64"
	built, err := platform.ImportDir(write(t, all), 0)
	require.NoError(t, err)
	assert.Len(t, built.GoFiles, len(typeNames)+1, "no file passes for a test or for another platform's")

	for wire, name := range typeNames {
		assert.Equal(t, map[string]string{wire: name}, compile(t, acmeNamed(wire)).topLevel(), "without the other types")
	}
}

func TestProviderNameWithAHyphen(t *testing.T) {
	b := acmeNamed("acme_disk", "acme_beta_network", "acme-beta_image", "acmebeta_user")
	b.Source.Type = "acme-beta"
	assert.ElementsMatch(t, []string{"Disk", "Network", "Image", "User"}, slices.Collect(maps.Values(compile(t, b).topLevel())))
}

func TestFieldNames(t *testing.T) {
	want := map[string]string{
		"vpc_id": "VpcID", "dns_name": "DNSName", "cidr_block": "CidrBlock", "subnet_ids": "SubnetIDs", "arn": "Arn",
		"type": "Type", "func": "Func", "string": "String", "provider": "Provider", "is_resource": "IsResource",
		"a_b": "AB", "ab": "Ab", "ip_v4": "IPV4", "ipv4": "Ipv4", "2fa": "X2fa", "_": "X", "名前": "X名前", "größe": "Größe",
		"max_age": "MaxAge", "max-age": "MaxAge_", "max__age": "MaxAge__", "id": "ID", "ID": "ID_",
		"quote\"d": "QuoteD", "back`tick": "BackTick", "two\nlines": "TwoLines",
	}
	b := acme(map[string]*schema.Block{"acme_thing": withStrings(slices.Collect(maps.Keys(want))...)})
	assert.Equal(t, want, compile(t, b).fields("Thing"))
}

func TestNameThatNoTagCanHold(t *testing.T) {
	dir := t.TempDir()
	_, err := acme(map[string]*schema.Block{"acme_thing": withStrings("a,b")}).Write(dir)
	assert.ErrorContains(t, err, `resource acme_thing: "a,b" is not a valid name`)
	assert.Empty(t, contents(t, dir))
}

func TestShapesAreSharedOnlyWithinAResource(t *testing.T) {
	rule := func(description string) *schema.NestedBlock {
		b := withStrings("port")
		b.Description, b.Blocks["peer"] = description, listOf(withStrings("cidr"))
		return listOf(b)
	}
	c := compile(t, acme(map[string]*schema.Block{
		"acme_group":         {Blocks: blocks{"ingress": rule("in"), "egress": rule("out"), "tag": listOf(withStrings("key"))}},
		"acme_group_ingress": {Blocks: blocks{"rule": rule("in")}},
	}))
	same := func(a, b string) bool { return types.Identical(c.lookup(a), c.lookup(b)) }
	assert.True(t, same("Group_Ingress", "Group_Egress"))
	assert.True(t, same("Group_Ingress_Peer", "Group_Egress_Peer"))
	assert.False(t, same("Group_Ingress", "Group_Tag"))
	assert.False(t, same("Group_Ingress", "GroupIngress"))
	assert.False(t, same("Group_Ingress", "GroupIngress_Rule"))
}

// statements unrolls a recursive tree, as the AWS provider does for its firewall rules.
func statements(depth int) *schema.Block {
	match := withStrings("text")
	for _, part := range strings.Fields("body cookie header host method path port query scheme status") {
		field := withStrings(part)
		field.Blocks["transform"] = listOf(withStrings("name"))
		match.Blocks[part] = listOf(field)
	}
	b := &schema.Block{Blocks: blocks{"match": listOf(match)}}
	if depth > 0 {
		inner := statements(depth - 1)
		for _, operator := range []string{"and", "or", "not"} {
			b.Blocks[operator] = listOf(&schema.Block{Blocks: blocks{"statement": listOf(inner)}})
		}
	}
	return b
}

func TestRecursiveTreesStaySmall(t *testing.T) {
	c := compile(t, acme(map[string]*schema.Block{"acme_acl": statements(4)}))
	assert.Less(t, c.Scope().Len(), 400, "the tree has 2,781 paths")
	assert.True(t, types.Identical(c.lookup("ACL_Body"), c.lookup("ACL_Not_Statement_Match_Body")))
	assert.Nil(t, c.Scope().Lookup("ACL_Not_Statement_Match_Body_Transform"))
	assert.Equal(t, map[string]string{"name": "Name"}, c.fields("ACL_Transform"))

	// Every level can still be written, and each has one level less below it.
	name := "ACL"
	for range 4 {
		require.Len(t, c.fields(name), 4)
		name += "_And_Statement"
	}
	assert.Equal(t, map[string]string{"match": "Match"}, c.fields(name))
}

// awkwardName draws from few pieces, so that names collide often.
var awkwardName = rapid.Custom(func(t *rapid.T) string {
	pieces := []string{"a", "A", "_", "_", "-", "1", "x", "id", "data", "resource", "provider", "é", "名"}
	return strings.Join(rapid.SliceOfN(rapid.SampledFrom(pieces), 1, 4).Draw(t, "pieces"), "")
})

func awkwardBlock(t *rapid.T, depth int) *schema.Block {
	b := withStrings()
	for _, name := range rapid.SliceOfNDistinct(awkwardName, 0, 4, rapid.ID).Draw(t, "fields") {
		if depth > 0 && rapid.Bool().Draw(t, "nested") {
			b.Blocks[name] = listOf(awkwardBlock(t, depth-1))
		} else {
			maps.Copy(b.Attributes, withStrings(name).Attributes)
		}
	}
	return b
}

func TestAnyNamesCompile(t *testing.T) {
	schemas := rapid.Custom(func(t *rapid.T) map[string]*schema.Block {
		blocks := map[string]*schema.Block{}
		for range 12 {
			prefix := rapid.SampledFrom([]string{"acme_", "data.acme_", ""}).Draw(t, "prefix")
			blocks[prefix+awkwardName.Draw(t, "type")] = awkwardBlock(t, 2)
		}
		return blocks
	})
	for seed := range *seeds {
		blocks := schemas.Example(seed)
		c := compile(t, acme(blocks))
		names := c.topLevel()
		require.Len(t, names, len(blocks), "seed %d", seed)
		for wire, block := range blocks {
			require.Len(t, c.fields(names[wire]), len(block.Attributes)+len(block.Blocks), "seed %d", seed)
		}
	}
}
