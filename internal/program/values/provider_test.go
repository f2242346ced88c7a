package values_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/zclconf/go-cty/cty"

	"github.com/corbel-iac/corbel/internal/addrs"
	"github.com/corbel-iac/corbel/internal/program"
	"github.com/corbel-iac/corbel/internal/program/eval"
	"github.com/corbel-iac/corbel/internal/program/expr"
	"github.com/corbel-iac/corbel/internal/program/link"
	"github.com/corbel-iac/corbel/internal/program/values"
)

func TestAProviderSeesTheTimeOfThePlanThroughLocals(t *testing.T) {
	root := &program.Module{}
	now := &program.Value{Addr: addrs.Value{Kind: addrs.Local, Name: "now"}, Module: root, Expr: &expr.Call{Name: "timestamp"}}
	tag := &program.Value{Addr: addrs.Value{Kind: addrs.Local, Name: "tag"}, Module: root, Expr: &expr.Named{Value: now.Addr}}
	setting := &expr.Named{Value: tag.Addr}
	provider := &program.Provider{Body: expr.Body{Arguments: []expr.Argument{{Name: "tag", Value: setting}}}}
	c := &program.Config{Modules: []*program.Module{root}, Providers: []*program.Provider{provider}, Values: []*program.Value{tag, now}}
	problems, _ := link.Graph(c)
	require.Empty(t, problems)

	planning := eval.New("").Planning(time.Date(2030, 1, 2, 3, 4, 5, 0, time.UTC))
	for _, phase := range []*eval.Evaluator{planning, planning.Applying()} {
		table := values.New(c, nil)
		require.Empty(t, append(table.Settle(phase, now.Node), table.Settle(phase, tag.Node)...))
		seen, _ := phase.Configuring().Scope(table.Resettled(phase.Configuring(), provider.Node)).Value(setting)
		assert.Equal(t, cty.StringVal("2030-01-02T03:04:05Z"), seen)
		assert.Equal(t, phase != planning, table.NamedOf(tag).Lasting())
	}
}
