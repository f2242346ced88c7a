package values_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/zclconf/go-cty/cty"

	"github.com/corbel-iac/corbel/internal/addrs"
	"github.com/corbel-iac/corbel/internal/diag"
	"github.com/corbel-iac/corbel/internal/program"
	"github.com/corbel-iac/corbel/internal/program/eval"
	"github.com/corbel-iac/corbel/internal/program/expr"
	"github.com/corbel-iac/corbel/internal/program/link"
	"github.com/corbel-iac/corbel/internal/program/values"
)

// nest is module.outer and in it module.inner, which has a resource, and an output of both indexes.
type nest struct {
	*values.Table
	inner    *program.Module
	resource *program.Resource
	problems diag.List
}

func number(n int64) expr.Expr { return &expr.Literal{Value: cty.NumberIntVal(n)} }

var (
	outerIndex = &expr.Symbol{Role: expr.CountIndex, Module: "module.outer"}
	innerIndex = &expr.Symbol{Role: expr.CountIndex, Module: "module.outer.module.inner"}
	unknown    = &expr.Call{Name: "length", Args: []expr.Expr{&expr.Var{Name: "later"}}}
	both       = addrs.Value{Module: innerIndex.Module, Kind: addrs.Result, Name: "both"}
)

func settle(t *testing.T, outers, inners, resources expr.Expr) nest {
	root := &program.Module{}
	outer := &program.Module{Addr: outerIndex.Module, Parent: root, Repetition: program.Repetition{Count: outers}}
	inner := &program.Module{Addr: innerIndex.Module, Parent: outer, Repetition: program.Repetition{Count: inners}}
	r := &program.Resource{
		Addr: addrs.Declaration{Module: inner.Addr, Type: "x", Name: "a"}, Pos: diag.Pos{File: "main.go", Line: 9},
		Module: inner, Provider: &program.Provider{}, Repetition: program.Repetition{Count: resources},
	}
	c := &program.Config{
		Modules: []*program.Module{root, outer, inner}, ByCall: map[addrs.Call]*program.Module{outer.Addr: outer, inner.Addr: inner},
		Resources: []*program.Resource{r}, Providers: []*program.Provider{r.Provider}, Variables: []*program.Variable{{Name: "later"}},
		Values: []*program.Value{{Addr: both, Module: inner, Expr: &expr.Tuple{Items: []expr.Expr{outerIndex, innerIndex}}}},
	}
	problems, _ := link.Graph(c)
	require.Empty(t, problems)
	n := nest{Table: values.New(c, map[string]cty.Value{"later": cty.DynamicVal}), inner: inner, resource: r}
	for _, node := range c.Nodes {
		if node.Computed() {
			n.problems = append(n.problems, n.Settle(eval.New(""), node)...)
		}
	}
	return n
}

func TestCountedModulesAreInTheOrderOfTheirKeys(t *testing.T) {
	n := settle(t, number(2), number(12), nil)
	require.Empty(t, n.problems)
	for i, instance := range n.Module("module.outer[1].module.inner").AsValueSlice() {
		assert.Equal(t, cty.TupleVal([]cty.Value{cty.NumberIntVal(1), cty.NumberIntVal(int64(i))}), instance.GetAttr("both"))
	}
	instances, known, _ := n.Expand(eval.New(""), n.resource)
	require.True(t, known)
	require.Len(t, instances, 24)
	for _, instance := range instances {
		found, _ := values.Find(instances, instance.Of(n.resource))
		assert.Equal(t, instance.Place, found.Place)
	}
}

func TestUnknownKeysAreNotAbsentKeys(t *testing.T) {
	n := settle(t, number(2), unknown, nil)
	assert.False(t, n.Module("module.outer[1].module.inner").IsKnown())
	for address, lacked := range map[addrs.Module]bool{
		"module.outer[1].module.inner[7]":   false,
		"module.outer[2].module.inner[7]":   true,
		`module.outer[1].module.inner["a"]`: true,
	} {
		assert.Equal(t, lacked, n.Lacks(n.inner, address), address)
	}
	_, known, _ := n.Expand(eval.New(""), n.resource)
	assert.False(t, known)
}

func TestABadCountNamesItsModuleInstance(t *testing.T) {
	n := settle(t, number(2), number(1), &expr.Unary{Op: "-", X: outerIndex})
	_, _, problems := n.Expand(eval.New(""), n.resource)
	assert.EqualError(t, problems.Err(), "main.go:9: module.outer[1].module.inner[0].x.a: count: the count must be a whole number, zero or more")
}

func TestTheLimitOnInstancesCoversAllModulesAbove(t *testing.T) {
	assert.ErrorContains(t, settle(t, number(2), &expr.Conditional{
		If: &expr.Binary{Op: "==", X: outerIndex, Y: number(0)}, Then: number(1), Else: number(eval.MaxInstances),
	}, nil).problems.Err(), "at most 1000000 instances")
}
