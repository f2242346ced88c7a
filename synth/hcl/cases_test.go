package hcl_test

import (
	"fmt"
	"testing"

	hclv2 "github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/zclconf/go-cty/cty"
	ctyjson "github.com/zclconf/go-cty/cty/json"

	"github.com/corbel-iac/corbel/examples/gen/aws"
	"github.com/corbel-iac/corbel/examples/gen/kubernetes"
	"github.com/corbel-iac/corbel/infra"
	"github.com/corbel-iac/corbel/internal/program"
	"github.com/corbel-iac/corbel/internal/program/funcs"
	"github.com/corbel-iac/corbel/providers/local"
	"github.com/corbel-iac/corbel/providers/null"
	"github.com/corbel-iac/corbel/providers/random"
	"github.com/corbel-iac/corbel/synth"
)

// The programs here are ones that other tools have exported wrongly. These tests
// evaluate the HCL, and the acceptance tests apply it with both engines.

const quoted = `say "hi"`

var awkwardKeys = []string{"for", "null", "true", "if", "a.b/c", "a b", "1st", "", "-", "${k}", "%{k}", `q"\`, "é"}

type textCase struct {
	value infra.String
	want  string
}

// textCases may refer to tags, which maps "quoted" to quoted and each of awkwardKeys to itself.
func textCases(tags infra.Map[infra.String]) []textCase {
	reference := tags.Get("quoted")
	cases := []textCase{
		{infra.Format("$%s", reference), "$" + quoted},
		{infra.Format("$$%s%%%s\n$%s\n", reference, reference, reference), "$$" + quoted + "%" + quoted + "\n$" + quoted + "\n"},
		{infra.JSONEncode(map[string]any{"text": reference}), `{"text":"say \"hi\""}`},
	}
	for _, text := range []string{
		"${a:b}", "%{x}", "$${x}", "%%{x}", "$$${x}", "${a:b}\n%{x}\n$${x}\n",
		"say \"a\"\n  indented\n\ttab\\n\n", "  all\n  indented\n", "crlf\r\nlines\r\n", "no final\nnewline", "a\nEOT\n  EOT2\nb\n", "blank\n  \n\n",
	} {
		cases = append(cases, textCase{infra.Str(text), text}, textCase{infra.Base64Decode(infra.Base64Encode(text)), text})
	}
	for _, key := range awkwardKeys {
		cases = append(cases, textCase{infra.Format("<%s>", tags.Get(key)), "<" + key + ">"})
	}
	return cases
}

func texts(s *infra.Scope) {
	tags := map[string]string{"quoted": quoted}
	for _, key := range awkwardKeys {
		tags[key] = key
	}
	source := infra.Add(s, "source", null.Resource{Triggers: infra.StrMap(tags)})
	for i, c := range textCases(source.Triggers) {
		infra.Add(s, fmt.Sprint("text", i), local.File{Filename: infra.Format("out/%d", i), Content: c.value})
	}
}

// wantedTexts is the content of each of the files that texts declares.
func wantedTexts(t *testing.T) (wanted []string) {
	render(t, func(s *infra.Scope) {
		for _, c := range textCases(infra.Add(s, "source", null.Resource{}).Triggers) {
			wanted = append(wanted, c.want)
		}
	})
	return wanted
}

// exported is the blocks of a root module, by their last label.
type exported map[string]*hclsyntax.Body

func parseMain(t *testing.T, declare func(*infra.Scope)) exported {
	t.Helper()
	file, problems := hclsyntax.ParseConfig([]byte(render(t, declare).Files()["main.tf"]), "main.tf", hclv2.InitialPos)
	require.Empty(t, problems)
	blocks := exported{}
	for _, block := range file.Body.(*hclsyntax.Body).Blocks {
		blocks[block.Labels[1]] = block.Body
	}
	return blocks
}

// evaluate gives a body as an object, in which the blocks of each name are a list.
func evaluate(t *testing.T, body *hclsyntax.Body, variables map[string]cty.Value) cty.Value {
	t.Helper()
	members, blocks := map[string]cty.Value{}, map[string][]cty.Value{}
	for name, attribute := range body.Attributes {
		value, problems := attribute.Expr.Value(&hclv2.EvalContext{Variables: variables, Functions: funcs.Run{}.Context().Functions})
		require.Empty(t, problems)
		members[name] = value
	}
	for _, block := range body.Blocks {
		blocks[block.Type] = append(blocks[block.Type], evaluate(t, block.Body, variables))
	}
	for name, objects := range blocks {
		members[name+" blocks"] = cty.TupleVal(objects)
	}
	return cty.ObjectVal(members)
}

func assertJSON(t *testing.T, want string, got cty.Value) {
	t.Helper()
	text, err := ctyjson.SimpleJSONValue{Value: got}.MarshalJSON()
	require.NoError(t, err)
	assert.JSONEq(t, want, string(text))
}

func TestTextsAndKeysKeepTheirBytes(t *testing.T) {
	blocks := parseMain(t, texts)
	variables := map[string]cty.Value{"null_resource": cty.ObjectVal(map[string]cty.Value{"source": evaluate(t, blocks["source"], nil)})}
	for i, want := range wantedTexts(t) {
		assert.Equal(t, want, evaluate(t, blocks[fmt.Sprint("text", i)], variables).GetAttr("content").AsString())
	}
}

func TestReferenceInJSONIsAnEdge(t *testing.T) {
	graph, err := synth.Synth(func(s *infra.Scope) {
		source := infra.Add(s, "source", null.Resource{})
		infra.Add(s, "document", local.File{Filename: infra.Str("a"), Content: infra.JSONEncode([]any{source.ID})})
	})
	require.NoError(t, err)
	var dependencies []string
	for _, edge := range (*program.Sealed)(graph).Config().Resources[1].Node.Edges {
		dependencies = append(dependencies, edge.To.ID+" "+edge.Attribute)
	}
	assert.Contains(t, dependencies, "null_resource.source content")
}

func emptyValues(s *infra.Scope) {
	infra.Add(s, "empty", random.String{
		Length: infra.Num(1), Special: infra.False, MinLower: infra.Num(0), OverrideSpecial: infra.Str(""), Keepers: infra.MapOf[infra.String](nil),
	})
	infra.Add(s, "unset", random.String{Length: infra.Num(1)})
	infra.Add(s, "list", random.Shuffle{Input: infra.ListOf[infra.String]()})
}

func TestEmptyValuesDifferFromUnsetOnes(t *testing.T) {
	blocks := parseMain(t, emptyValues)
	assertJSON(t, `{"length": 1, "special": false, "min_lower": 0, "override_special": "", "keepers": {}}`, evaluate(t, blocks["empty"], nil))
	assertJSON(t, `{"length": 1}`, evaluate(t, blocks["unset"], nil))
	assertJSON(t, `{"input": []}`, evaluate(t, blocks["list"], nil))
}

func manifest(s *infra.Scope) {
	infra.Add(s, "settings", kubernetes.Manifest{Manifest: infra.AnyOf(map[string]any{
		"apiVersion": "v1", "kind": "ConfigMap", "data": map[string]string{"run.sh": "echo ${HOME}\nexit\n"},
		"metadata": map[string]any{"name": "settings", "namespace": "default", "labels": map[string]string{"app.kubernetes.io/name": "shop"}},
	})})
}

func TestManifestIsOneAttribute(t *testing.T) {
	assertJSON(t, `{"manifest": {
		"apiVersion": "v1", "kind": "ConfigMap", "data": {"run.sh": "echo ${HOME}\nexit\n"},
		"metadata": {"name": "settings", "namespace": "default", "labels": {"app.kubernetes.io/name": "shop"}}
	}}`, evaluate(t, parseMain(t, manifest)["settings"], nil))
}

func webACL(s *infra.Scope) {
	visibility := &aws.Wafv2WebACL_VisibilityConfig{CloudwatchMetricsEnabled: infra.False, MetricName: infra.Str("m"), SampledRequestsEnabled: infra.False}
	infra.Add(s, "acl", aws.Wafv2WebACL{
		Name: infra.Str("acl"), Scope: infra.Str("REGIONAL"), VisibilityConfig: visibility,
		DefaultAction: &aws.Wafv2WebACL_DefaultAction{Allow: &aws.Wafv2WebACL_DefaultAction_Allow{}},
		Rule: infra.ListOf(aws.Wafv2WebACL_Rule{
			Name: infra.Str("common"), Priority: infra.Num(1), VisibilityConfig: visibility,
			OverrideAction: &aws.Wafv2WebACL_Rule_OverrideAction{None: &aws.Wafv2WebACL_None{}},
			Statement: &aws.Wafv2WebACL_Rule_Statement{ManagedRuleGroupStatement: &aws.Wafv2WebACL_ManagedRuleGroupStatement{
				Name: infra.Str("AWSManagedRulesCommonRuleSet"), VendorName: infra.Str("AWS"),
			}},
		}),
	})
}

func TestEmptyBlocksAreKept(t *testing.T) {
	acl := evaluate(t, parseMain(t, webACL)["acl"], nil)
	assertJSON(t, `[{"allow blocks": [{}]}]`, acl.GetAttr("default_action blocks"))
	assertJSON(t, `[{"managed_rule_group_statement blocks": [{"name": "AWSManagedRulesCommonRuleSet", "vendor_name": "AWS"}]}]`,
		acl.GetAttr("rule blocks").Index(cty.Zero).GetAttr("statement blocks"))
}

var httpsOnly = infra.ListOf(aws.SecurityGroup_Ingress{
	FromPort: infra.Num(443), ToPort: infra.Num(443), Protocol: infra.Str("tcp"), CidrBlocks: infra.Strs("10.0.0.0/8"),
})

// securityGroups declares the groups "kept", "unset" and "emptied", which all have a rule until they are changed.
func securityGroups(s *infra.Scope, changed bool) {
	add := func(name string, later infra.List[aws.SecurityGroup_Ingress]) {
		infra.Add(s, name, aws.SecurityGroup{Name: infra.Str(name), Ingress: infra.If(infra.BoolOf(changed), later, httpsOnly)})
	}
	add("kept", httpsOnly)
	add("unset", infra.List[aws.SecurityGroup_Ingress]{})
	add("emptied", infra.ListOf[aws.SecurityGroup_Ingress]())
}

func TestAttributeThatLooksLikeABlock(t *testing.T) {
	blocks := parseMain(t, func(s *infra.Scope) { securityGroups(s, true) })
	assertJSON(t, `{"name": "kept", "ingress": [{
		"from_port": 443, "to_port": 443, "protocol": "tcp", "cidr_blocks": ["10.0.0.0/8"],
		"description": null, "ipv6_cidr_blocks": null, "prefix_list_ids": null, "security_groups": null, "self": null
	}]}`, evaluate(t, blocks["kept"], nil))
	assertJSON(t, `{"name": "unset"}`, evaluate(t, blocks["unset"], nil))
	assertJSON(t, `{"name": "emptied", "ingress": []}`, evaluate(t, blocks["emptied"], nil))
}

func firstOfASet(s *infra.Scope) {
	certificate := infra.Add(s, "site", aws.AcmCertificate{
		DomainName: infra.Str("m.example.com"), SubjectAlternativeNames: infra.Strs("z.example.com", "a.example.com"), ValidationMethod: infra.Str("DNS"),
	})
	infra.Add(s.Module("records"), "first", null.Resource{Triggers: infra.MapOf(map[string]infra.String{
		"option": certificate.DomainValidationOptions.At(0).DomainName,
	})})
	infra.Add(s, "first", null.Resource{Triggers: infra.MapOf(map[string]infra.String{"name": certificate.SubjectAlternativeNames.At(0)})})
}

func TestFirstOfASet(t *testing.T) {
	assert.Contains(t, render(t, firstOfASet).Files()["modules/records/main.tf"], "tolist(var.site_acm_certificate_domain_validation_options)[0].domain_name")
}
