package values

import (
	"cmp"
	"maps"
	"slices"

	"github.com/corbel-iac/corbel/internal/program"
	"github.com/corbel-iac/corbel/internal/program/eval"
)

// Resettled returns the table as one node sees it, with the named values behind that node worked out
// again by another evaluator. So a provider can have a local with timestamp(), which stays unknown to resources.
func (t *Table) Resettled(e *eval.Evaluator, reader *program.Node) *Table {
	behind := map[*program.Node]bool{}
	for pending := []*program.Node{reader}; len(pending) > 0; pending = pending[1:] {
		for _, edge := range pending[0].Edges {
			if edge.To.Kind != program.ResourceNode && !behind[edge.To] {
				behind[edge.To], pending = true, append(pending, edge.To)
			}
		}
	}
	maps.DeleteFunc(behind, func(n *program.Node, _ bool) bool { return n.Kind != program.ValueNode })
	if len(behind) == 0 {
		return t
	}
	// The other named values are not copied, since they may be being set.
	own := *t
	own.named, own.memo = make([]Named, len(t.named)), eval.NewMemo(t.config)
	for _, n := range slices.SortedFunc(maps.Keys(behind), func(a, b *program.Node) int { return cmp.Compare(a.Index, b.Index) }) {
		if t.named[n.Index] != nil {
			_ = own.Settle(e, n) // The node's own task reports its problems.
		}
	}
	return &own
}
