package synth_test

import (
	"fmt"
	"regexp"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/corbel-iac/corbel/examples/gen/aws"
	"github.com/corbel-iac/corbel/infra"
	"github.com/corbel-iac/corbel/providers/local"
	"github.com/corbel-iac/corbel/providers/null"
	"github.com/corbel-iac/corbel/synth"
	"github.com/corbel-iac/corbel/synth/synthtest"
)

func after(ids ...infra.String) null.Resource {
	return null.Resource{Triggers: infra.MapOf(map[string]infra.String{"after": infra.Join(",", infra.ListOf(ids...))})}
}

func withoutLines(text string) string {
	return regexp.MustCompile(`\.go:\d+`).ReplaceAllString(text, ".go:N")
}

func TestEdgesKnowTheirAttributes(t *testing.T) {
	g := synthtest.Synth(t, func(s *infra.Scope) {
		vpc := infra.Add(s.Module("net"), "main", aws.Vpc{})
		infra.Add(s, "a", aws.Subnet{VpcID: vpc.ID, CidrBlock: infra.CIDRSubnet(vpc.CidrBlock, 8, 1)})
	})
	edge, err := g.Dependencies().Edge("aws_subnet.a", "module.net.aws_vpc.main")
	require.NoError(t, err)
	assert.Equal(t, "module.net", edge.Target.Module)
	var attributes []string
	for _, reason := range edge.Properties.Data.([]synth.Reason) {
		attributes = append(attributes, reason.Kind+" "+reason.Attribute)
	}
	assert.Equal(t, []string{"reference cidr_block", "reference vpc_id"}, attributes)
}

func TestDependsOnTakesCollectionsAndModules(t *testing.T) {
	g := synthtest.Synth(t, func(s *infra.Scope) {
		one := func(s *infra.Scope, name string) *null.Resource { return infra.Add(s, name, null.Resource{}) }
		counted := infra.Count(s, "counted", 2, func(infra.Number) null.Resource { return null.Resource{} })
		early := s.Module("early")
		late := s.Module("late", infra.DependsOn(early))
		one(early.Module("inner"), "x")
		one(late.Module("inner"), "x")
		empty := s.Module("empty", infra.DependsOn(one(s, "before_empty")))
		infra.Add(s, "last", null.Resource{}, infra.DependsOn(
			[]*null.Resource{one(s, "in_slice")}, map[string]*null.Resource{"k": one(s, "in_map")}, counted.At(1), empty))
	})
	for _, name := range []string{"in_slice", "in_map", "counted", "before_empty"} {
		g.AssertEdge("null_resource.last", "null_resource."+name)
	}
	g.AssertEdge("module.late.module.inner.null_resource.x", "module.early.module.inner.null_resource.x")
	g.AssertParallel("null_resource.last", "module.late")
}

func TestTheNearestUsingWins(t *testing.T) {
	g := synthtest.Synth(t, func(s *infra.Scope) {
		infra.Add(s, "before_configure", aws.Vpc{})
		home := infra.Configure(s, aws.Provider{})
		a, b := infra.Alias(s, "a", aws.Provider{}), infra.Alias(s, "b", aws.Provider{})
		outer := s.Module("outer", infra.Using(a, infra.Alias(s, "n", null.Provider{})))
		inner := outer.Module("inner", infra.Using(b))
		infra.Add(outer.Module("plain"), "x", aws.Vpc{})
		infra.Add(inner, "x", aws.Vpc{})
		infra.Add(inner, "x", null.Resource{})
		infra.Add(inner, "own", aws.Vpc{}, infra.Using(home))
	})
	g.AssertProvider("aws_vpc.before_configure", "aws")
	g.AssertProvider("module.outer.module.plain.aws_vpc.x", "aws.a")
	g.AssertProvider("module.outer.module.inner.aws_vpc.x", "aws.b")
	g.AssertProvider("module.outer.module.inner.null_resource.x", "null.n")
	g.AssertProvider("module.outer.module.inner.aws_vpc.own", "aws")
	g.AssertNoWarnings()
}

func TestWarnings(t *testing.T) {
	g := synthtest.Synth(t, func(s *infra.Scope) {
		infra.Alias(s, "tokyo", aws.Provider{})
		infra.Add(s, "forgot", aws.Vpc{})
		a := infra.Add(s, "a", null.Resource{})
		b := infra.Add(s, "b", after(a.ID))
		infra.Add(s, "c", after(b.ID), infra.DependsOn(a))
		infra.Read(s, "put_off_by_depends_on", local.DataFile{Filename: b.ID}, infra.DependsOn(a))
		m := s.Module("m", infra.DependsOn(a))
		for i := range 3 {
			infra.Add(m.Module(fmt.Sprint("part", i)), "x", null.Resource{})
		}
		infra.Add(s, "d", null.Resource{}, infra.DependsOn(m))
	})
	warnings := g.Warnings()
	require.Len(t, warnings, 4)
	assert.Contains(t, warnings[0], "aws_vpc.forgot: it uses the default aws provider, which is not declared, although there are aliases (aws.tokyo)")
	assert.Contains(t, warnings[1], "null_resource.c: DependsOn names null_resource.a, which references already imply")
	assert.Contains(t, warnings[2], "module.m: DependsOn holds back the whole module, 3 resources, until null_resource.a is done")
	assert.Contains(t, warnings[3], "until the whole of module.m, 3 resources, is done")
}

func TestACycleShowsItsWholePath(t *testing.T) {
	graph, err := synth.Synth(func(s *infra.Scope) {
		c := infra.Forward[null.Resource](s, "c")
		a := infra.Add(s, "a", after(c.ID))
		b := infra.Add(s, "b", null.Resource{}, infra.DependsOn(a))
		infra.Add(s, "c", after(b.ID))
		infra.Add(s, "bystander", after(a.ID))
	})
	assert.NotNil(t, graph, "it can still be drawn")
	require.Error(t, err)
	assert.Contains(t, withoutLines(err.Error()), `graph_test.go:N: null_resource.a: it depends on itself, in a cycle
  graph_test.go:N: null_resource.a refers to null_resource.c in triggers
  graph_test.go:N: null_resource.c refers to null_resource.b in triggers
  graph_test.go:N: null_resource.b has DependsOn null_resource.a
  Nothing in a cycle can be made first.`)
}

func TestCyclesOfEveryKindAreFound(t *testing.T) {
	for want, program := range map[string]func(*infra.Scope){
		"null_resource.a refers to null_resource.a": func(s *infra.Scope) {
			infra.Add(s, "a", after(infra.Forward[null.Resource](s, "a").ID))
		},
		"aws_vpc.a is managed by provider.aws": func(s *infra.Scope) {
			infra.Configure(s, aws.Provider{Region: infra.Add(s, "a", aws.Vpc{}).Region})
		},
		"module.m waits for module.m.null_resource.a": func(s *infra.Scope) {
			m := s.Module("m")
			infra.Add(m, "a", null.Resource{}, infra.DependsOn(m))
		},
	} {
		_, err := synth.Synth(program)
		assert.ErrorContains(t, err, want)
	}
}
