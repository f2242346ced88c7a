package install

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/go-version"

	"github.com/corbel-iac/corbel/internal/addrs"
	"github.com/corbel-iac/corbel/internal/diag"
	"github.com/corbel-iac/corbel/internal/program"
	"github.com/corbel-iac/corbel/internal/provider/install/constraint"
)

// choose settles the host and the version, and where the package will come from.
func (in *installer) choose(ctx context.Context, j *job) error {
	if err := j.readConstraints(); err != nil {
		return err
	}
	if in.override(j) {
		return nil
	}
	pinned := j.isLocked() && !in.options.Upgrade
	if pinned {
		if !j.allowed.Admits(j.lock.Version) {
			return diag.Errorf(diag.Pos{}, "version %s is locked in %s, but does not meet %s", j.lock.Version, j.lock.Pos, describe(j.constraints)).
				Mend("Run init --upgrade to select another version.")
		}
		j.source, j.version = j.lockedAs, j.lock.Version
		if in.pluginDir == "" && in.findCached(j) {
			return nil
		}
	}
	if in.settings.Missing != "" {
		return diag.Errorf(diag.Pos{}, "the CLI configuration file %s does not exist, so it is not known where providers come from", in.settings.Missing).
			Mend("Correct TF_CLI_CONFIG_FILE, or unset it to use the default sources.")
	}
	chosen, err := bestOffer(ctx, j, in.routes(j), pinned)
	if err != nil {
		return err
	}
	if !pinned || chosen.fromRegistry {
		j.source, j.version = chosen.source, chosen.version
	}
	if j.isLocked() && j.source != j.lockedAs && chosen.fromRegistry {
		reporter{in, j}.say(Warning, fmt.Sprintf("%s names %s, but version %s is taken from %s, and the entry moves there. "+
			"To keep that registry, spell out its host in the provider's source", LockFileName, j.lockedAs.Host, j.version, j.source.Host))
	}
	j.origin, err = chosen.locate(ctx)
	return err
}

func (j *job) readConstraints() error {
	sets := make([]constraint.Set, len(j.constraints))
	for i, c := range j.constraints {
		var err error
		if sets[i], err = constraint.Parse(c.Text); err != nil {
			return diag.Errorf(c.Pos, "%v, in %s", err, c.Origin)
		}
	}
	if j.allowed = slices.Concat(sets...); j.allowed.Satisfiable() {
		return nil
	}
	// Drop every constraint that the conflict does not need, to name only its sides.
	sides := slices.Clone(j.constraints)
	for i := len(sets) - 1; i >= 0; i-- {
		if others := slices.Delete(slices.Clone(sets), i, i+1); !slices.Concat(others...).Satisfiable() {
			sets, sides = others, slices.Delete(sides, i, i+1)
		}
	}
	return diag.Errorf(sides[0].Pos, "no version can meet %s", describe(sides)).
		Mend("Regenerate bindings so that they agree, or set one constraint for the program with infra.RequireVersion.")
}

func describe(constraints []program.Constraint) string {
	var parts []string
	for _, c := range constraints {
		part := fmt.Sprintf("%q from %s", c.Text, c.Origin)
		if c.Pos != (diag.Pos{}) {
			part += " (" + c.Pos.String() + ")"
		}
		parts = append(parts, part)
	}
	return cmp.Or(strings.Join(parts, " and "), "the rule that a pre-release must be required exactly")
}

// override applies dev_overrides, which bypass versions and the lock file.
func (in *installer) override(j *job) bool {
	for _, key := range append(j.candidates(), addrs.Source{Namespace: j.wanted.Namespace, Type: j.wanted.Type}) {
		if dir, ok := in.settings.Overrides[key]; ok && key.Matches(j.wanted) {
			j.source, j.version = j.candidates()[0], cmp.Or(j.lock.Version, version.Must(version.NewSemver("0.0.0")))
			j.origin, j.overridden = origin{dir: in.options.path(dir)}, true
			reporter{in, j}.say(Warning, "dev_overrides is in effect: running the unverified build in "+j.origin.dir)
			return true
		}
	}
	return false
}

// bestOffer returns the newest allowed version of all routes, from the first that has it.
// A pinned version ends the search at once, so that a local mirror spares the network.
func bestOffer(ctx context.Context, j *job, routes []route, pinned bool) (offer, error) {
	var all, fitting []offer
	usable := func(o offer) bool { return o.unusable == nil }
	for _, r := range routes {
		offers, err := r.offers(ctx)
		if err != nil {
			return offer{}, err
		}
		for _, o := range offers {
			if j.allowed.Admits(o.version) && (!pinned || o.version.Equal(j.lock.Version)) {
				fitting = append(fitting, o)
			}
		}
		if all = append(all, offers...); pinned && slices.ContainsFunc(fitting, usable) {
			break
		}
	}
	if len(fitting) == 0 {
		return offer{}, notOffered(j, routes, all, pinned)
	}
	slices.SortStableFunc(fitting, newestFirst)
	best := fitting[max(0, slices.IndexFunc(fitting, usable))]
	return best, best.unusable
}

func newestFirst(a, b offer) int { return b.version.Compare(a.version) }

func notOffered(j *job, routes []route, offers []offer, pinned bool) error {
	var places, versions []string
	for _, r := range routes {
		places = append(places, r.method.String())
	}
	slices.SortFunc(offers, newestFirst)
	for _, o := range offers {
		versions = append(versions, o.version.String())
	}
	where, available := strings.Join(places, " or "), listOf(slices.Compact(versions))
	switch {
	case len(routes) == 0:
		return diag.Errorf(diag.Pos{}, "no method in provider_installation covers it").
			Mend("Change the include and exclude patterns in your CLI configuration file, or use --plugin-dir.")
	case len(offers) == 0:
		return diag.Errorf(diag.Pos{}, "not found in %s", where).Mend("%s", notFoundAdvice(j, routes[0]))
	case pinned:
		return diag.Errorf(diag.Pos{}, "version %s is locked in %s, but is not in %s", j.lock.Version, j.lock.Pos, where).
			Mend("Available: %s. Make the locked version available, or run init --upgrade.", available)
	default:
		return diag.Errorf(diag.Pos{}, "no version in %s meets %s", where, describe(j.constraints)).
			Mend("Available: %s. Regenerate the bindings from one of them, or allow it with infra.RequireVersion.", available)
	}
}

func notFoundAdvice(j *job, first route) string {
	if mirror, ok := first.method.(filesystemMirror); ok {
		return mirror.advice(first.sources[0])
	}
	return "Check the spelling of " + j.wanted.String() + ". A private provider also needs a token in TF_TOKEN_<host>."
}

// listOf spells the first few items.
func listOf(items []string) string {
	const shown = 8
	if len(items) > shown {
		return fmt.Sprintf("%s and %d more", strings.Join(items[:shown], ", "), len(items)-shown)
	}
	return strings.Join(items, ", ")
}

// likelySource is what choose would settle on, as far as local files tell.
func (in *installer) likelySource(j *job) addrs.Source {
	if j.isLocked() {
		return j.lockedAs
	}
	routes := in.routes(j)
	local := slices.DeleteFunc(slices.Clone(routes), func(r route) bool {
		_, ok := r.method.(filesystemMirror)
		return !ok
	})
	if j.readConstraints() == nil {
		if best, err := bestOffer(context.Background(), j, local, false); err == nil {
			return best.source
		}
	}
	if len(routes) > 0 {
		return routes[0].sources[0]
	}
	return j.candidates()[0]
}
