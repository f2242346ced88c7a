package convert

import (
	"cmp"
	"path/filepath"
	"slices"

	"github.com/corbel-iac/corbel/cmd/corbel/internal/convert/proof"
	"github.com/corbel-iac/corbel/internal/addrs"
	"github.com/corbel-iac/corbel/internal/diag"
	"github.com/corbel-iac/corbel/internal/program"
	"github.com/corbel-iac/corbel/internal/program/expr"
)

// culprit is what a failure of the proof is put down to. Without a unit it is the whole directory.
type culprit struct {
	dir  *directory
	unit *unit
}

// charge is what is held against a culprit: some of its arguments, or else everything.
type charge struct {
	culprit
	parts  []string
	reason string
	// final tells that no spelling in Go would do.
	final bool
}

// retreat gives each culprit of a verdict a plainer form: first its expressions as HCL in Go, and then
// HCL itself. It reports whether any has changed.
func (d *draft) retreat(verdict proof.Verdict, stage string) (changed bool) {
	var charges []*charge
	add := func(who culprit, part, reason string) *charge {
		c := find(charges, func(c *charge) bool { return c.culprit == who })
		if c == nil {
			c = &charge{culprit: who, reason: reason}
			charges = append(charges, c)
		}
		if part != "" && !slices.Contains(followers, part) && !slices.Contains(c.parts, topOf(part)) {
			c.parts = append(c.parts, topOf(part))
		}
		return c
	}
	for _, problem := range verdict.Problems {
		add(d.ownerAt(problem.Pos, stage), "", "its Go was refused: "+problem.Summary)
	}
	for _, difference := range verdict.Differences {
		who, part := d.ownerOf(difference)
		if c := add(who, part, "its Go would differ in "+cmp.Or(difference.Part, "what it declares")); difference.Marks {
			c.final, c.reason = true, "Go would mark as sensitive what the HCL does not"
		}
	}
	// What cannot be pinned on a unit often follows from what can.
	if slices.ContainsFunc(charges, func(c *charge) bool { return c.unit != nil && c.unit.kept == "" }) {
		charges = slices.DeleteFunc(charges, func(c *charge) bool { return c.unit == nil || c.unit.kept != "" })
	}
	d.wasNamed = map[*unit]bool{}
	for _, dir := range d.directories {
		for _, u := range dir.units {
			d.wasNamed[u] = u.named
		}
	}
	for _, c := range charges {
		changed = d.sentence(c) || changed
	}
	return changed
}

// followers are the differences that mostly come with another, which names the argument.
var followers = []string{"dependencies", "read after changes to"}

func (d *draft) sentence(c *charge) bool {
	u := c.unit
	switch {
	case c.dir == nil:
		return false
	case (u == nil || u.kept != "") && !c.dir.isRoot():
		c.dir.kept = c.reason
		return true
	case u == nil || u.kept != "":
		changed := false
		for _, u := range c.dir.units {
			changed, u.kept = changed || u.kept == "", cmp.Or(u.kept, "the program as a whole failed the proof")
		}
		return changed
	}
	if !c.final && d.nameSuspects(c) {
		return true
	}
	if c.parts == nil {
		c.parts = []string{everything}
	}
	if c.final || u.verbatim[everything] {
		u.kept = c.reason
		return true
	}
	for _, part := range c.parts {
		if u.verbatim[part] {
			part = everything
		}
		u.verbatim[part] = true
	}
	return true
}

// nameSuspects keeps in the graph the locals that a charge involves. The fault may be in one, which then answers for itself.
func (d *draft) nameSuspects(c *charge) (changed bool) {
	exprs := c.unit.expressions(d.original.Config)
	if r := c.unit.resource; r != nil && c.parts != nil {
		exprs = []expr.Expr{r.Count, r.ForEach}
		r.Body.Each(func(path string, e expr.Expr) {
			if slices.Contains(c.parts, topOf(path)) {
				exprs = append(exprs, e)
			}
		})
	}
	for _, local := range c.dir.referred(exprs...) {
		if local.kind == "local" && local.kept == "" && !d.wasNamed[local] {
			local.named, changed = true, true
		}
	}
	return changed
}

// ownerAt finds what a line of the staged program came from.
func (d *draft) ownerAt(pos diag.Pos, stage string) culprit {
	file, err := filepath.Rel(stage, pos.File)
	if who := at(d.owners[filepath.ToSlash(file)], max(pos.Line-1, 0)); err == nil && who.dir != nil {
		return who
	}
	for _, dir := range d.directories {
		if dir.kept == "" && dir.place == filepath.ToSlash(filepath.Dir(file)) {
			return culprit{dir: dir}
		}
	}
	// It is in a module that stays HCL, so its calls are to blame.
	for _, dir := range d.directories[1:] {
		if filepath.Clean(dir.Source.Dir) == filepath.Dir(file) || filepath.Join(genDir, dir.name) == filepath.Dir(file) {
			return d.callerOf(dir.Module)
		}
	}
	return culprit{dir: d.directories[0]}
}

// callerOf finds the nearest call in Go that leads to a module.
func (d *draft) callerOf(m *program.Module) culprit {
	for ; m.Parent.Parent != nil; m = m.Parent {
		if dir := d.directoryOf(m.Parent); dir != nil && dir.kept == "" {
			break
		}
	}
	dir := d.directoryOf(m.Parent)
	return culprit{dir, dir.byAddress["module."+m.Name]}
}

func (d *draft) ownerOf(difference proof.Difference) (who culprit, part string) {
	if difference.Address == "backend" || difference.Address == "encryption" {
		return culprit{}, ""
	}
	node := find(d.original.Nodes, func(n *program.Node) bool { return n.ID == difference.Address })
	m := d.original.ByCall[addrs.Call(difference.Address)]
	switch {
	case node != nil && node.Value != nil && node.Value.Variable != nil && (difference.Part == "value" || slices.Contains(followers, difference.Part)):
		return d.callerOf(node.Value.Module), node.Value.Addr.Name
	case node != nil && node.Module != nil:
		m = node.Module
	}
	if m != nil && m.Parent != nil {
		return d.callerOf(m), difference.Part
	}
	for _, dir := range d.directories {
		if filepath.Dir(difference.HCLPos.File) != filepath.Join(d.Origin.Source, dir.source().Dir) {
			continue
		}
		if dir.kept != "" {
			return d.callerOf(dir.Module), ""
		}
		return culprit{dir, dir.unitAt(difference.HCLPos, node)}, difference.Part
	}
	return culprit{dir: d.directories[0]}, ""
}

// unitAt returns nil if no unit is at the place. The node, which may be nil, tells better.
func (d *directory) unitAt(pos diag.Pos, node *program.Node) *unit {
	if node != nil && node.Value != nil {
		return d.byAddress[map[addrs.ValueKind]string{addrs.Local: "local.", addrs.Input: "var.", addrs.Result: "output."}[node.Value.Addr.Kind]+node.Value.Addr.Name]
	}
	return find(d.units, func(u *unit) bool {
		span := u.pieces[0].span
		return u.file().name == filepath.Base(pos.File) && span.Start.Line == pos.Line && span.Start.Column == pos.Column
	})
}
