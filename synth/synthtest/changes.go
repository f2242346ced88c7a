package synthtest

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/corbel-iac/corbel/internal/addrs"
	"github.com/corbel-iac/corbel/internal/program/moves"
)

// AssertKeeps checks that the program loses no address of an earlier one: each instance of a resource is
// still there, or has an [infra.Moved] or an [infra.Forget]. The instances of both must be known.
func (g *Graph) AssertKeeps(before *Graph) bool {
	g.t.Helper()
	return g.keeps(before.managed(), "")
}

// AssertAddresses is [Graph.AssertKeeps] for a file that lists the earlier addresses, one on each line. It also checks that
// the list is up to date. go test -update-golden writes it, but not while an address is lost: to let one go, delete its line.
func (g *Graph) AssertAddresses(file string) bool {
	g.t.Helper()
	listed, err := readAddresses(file)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return g.fail("cannot read the addresses: %v", err)
	}
	now := g.managed()
	switch {
	case !g.keeps(listed, " To let one go, delete its line from "+file+"."):
		return false
	case err == nil && slices.Equal(listed, now):
		return true
	case !*update:
		return g.fail("no address is lost, but %s is missing or out of date. Run go test -update-golden.", file)
	}
	if err = os.MkdirAll(filepath.Dir(file), 0o777); err == nil {
		err = os.WriteFile(file, []byte(strings.Join(spellAll(now), "\n")+"\n"), 0o666)
	}
	return err == nil || g.fail("cannot write the addresses: %v", err)
}

// readAddresses passes over data sources, so that the output of state list will do.
func readAddresses(file string) (listed []addrs.Instance, _ error) {
	text, err := os.ReadFile(file)
	for i, line := range strings.Split(strings.TrimPrefix(string(text), "\ufeff"), "\n") {
		if line = strings.TrimSpace(line); line == "" {
			continue
		}
		if instance, err := addrs.ParseInstance(line); err != nil {
			return nil, fmt.Errorf("%s:%d: %w", file, i+1, err)
		} else if instance.Resource.Mode == addrs.Managed {
			listed = append(listed, instance)
		}
	}
	slices.SortFunc(listed, addrs.Instance.Compare)
	return slices.Compact(listed), err
}

// managed lists the instances that a state would have, in order.
func (g *Graph) managed() (all []addrs.Instance) {
	g.t.Helper()
	for _, r := range g.config.Resources {
		if r.Addr.Mode != addrs.Managed {
			continue
		}
		for _, instance := range g.knownInstances(r.Node.ID) {
			all = append(all, addrs.Instance(instance))
		}
	}
	slices.SortFunc(all, addrs.Instance.Compare)
	return all
}

// keeps moves earlier instances as a plan would, and reports those that it would delete.
func (g *Graph) keeps(before []addrs.Instance, advice string) bool {
	g.t.Helper()
	resolved, blocked := moves.Resolve(g.config, slices.Values(before))
	destinations, unclaimed := map[addrs.Instance]addrs.Instance{}, map[addrs.Instance]bool{}
	for _, move := range resolved {
		destinations[move.From] = move.To
	}
	for _, instance := range g.managed() {
		unclaimed[instance] = true
	}
	var lost []string
	forgotten, lostTypes := moves.Forgotten(g.config), map[string]bool{}
	for _, from := range before {
		to, name := from, from.String()
		if destination, moved := destinations[from]; moved {
			to, name = destination, name+", which is moved to "+destination.String()
		}
		if !unclaimed[to] && !forgotten(to.Declaration()) {
			lost, lostTypes[from.Resource.Type] = append(lost, name), true
		}
		delete(unclaimed, to)
	}
	if lost == nil {
		return true
	}
	report := "the program would destroy:" + list(lost)
	maps.DeleteFunc(unclaimed, func(i addrs.Instance, _ bool) bool { return !lostTypes[i.Resource.Type] })
	if len(unclaimed) > 0 {
		report += "\nIt would create:" + list(spellAll(slices.SortedFunc(maps.Keys(unclaimed), addrs.Instance.Compare)))
	}
	for _, warning := range blocked {
		report += "\n" + warning.Error()
	}
	return g.fail("%s\nA rename needs infra.Moved, and infra.Forget leaves an object in place.%s", report, advice)
}

func spellAll[A fmt.Stringer](addresses []A) []string {
	texts := make([]string, len(addresses))
	for i, address := range addresses {
		texts[i] = address.String()
	}
	return texts
}
