package install

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"runtime"
	"slices"

	"github.com/hashicorp/go-version"

	"github.com/corbel-iac/corbel/internal/addrs"
	"github.com/corbel-iac/corbel/internal/diag"
	"github.com/corbel-iac/corbel/internal/provider/install/cliconfig"
)

// platform is spelt as in mirrors and archive names.
const platform = runtime.GOOS + "_" + runtime.GOARCH

// method is a registry or a mirror.
type method interface {
	fmt.Stringer
	// offers returns nothing if the provider is not known there.
	offers(ctx context.Context, source addrs.Source) ([]offer, error)
}

// offer is one version that a method has.
type offer struct {
	source  addrs.Source
	version *version.Version
	// unusable says why the version cannot run here, if that is already known.
	unusable error
	locate   func(context.Context) (origin, error)
	// fromRegistry tells a registry's own build from a mirror's copy, which may be filed under either host.
	fromRegistry bool
}

// origin is where a package is: exactly one of dir, archive and url is set.
type origin struct {
	dir, archive string
	url          *url.URL
	// published is empty, or the package must match one of these hashes.
	published []string
	// vouched are the signed hashes of all platforms, for the lock file.
	vouched []string
	// trust tells users how the package is authenticated.
	trust string
}

// route is a method, with the sources under which it may be asked for one provider.
type route struct {
	method  method
	sources []addrs.Source
}

func (in *installer) routes(j *job) []route {
	if !in.settings.Explicit {
		return in.impliedRoutes(j)
	}
	var routes []route
	for _, m := range in.settings.Methods {
		sources := slices.DeleteFunc(j.candidates(), func(s addrs.Source) bool { return !m.Serves(s) })
		if len(sources) == 0 {
			continue
		}
		switch m.Kind {
		case cliconfig.FilesystemMirror:
			routes = append(routes, route{filesystemMirror(in.options.path(m.Path)), sources})
		case cliconfig.NetworkMirror:
			routes = append(routes, route{networkMirror{in.client(j, m.URL.Host), m.URL}, sources})
		case cliconfig.OCIMirror:
			routes = append(routes, route{ociMirror{}, sources})
		case cliconfig.Direct:
			// Whoever bars one public registry does not want the other one asked instead.
			if !slices.ContainsFunc(j.candidates(), m.Excludes) {
				routes = append(routes, in.directRoute(j, sources))
			}
		}
	}
	return routes
}

// impliedRoutes keeps a provider that is in one of the usual directories away from its registry.
func (in *installer) impliedRoutes(j *job) []route {
	var routes []route
	for _, dir := range in.settings.ImpliedMirrors {
		if mirror := filesystemMirror(in.options.path(dir)); slices.ContainsFunc(j.candidates(), mirror.has) {
			routes = append(routes, route{mirror, j.candidates()})
		}
	}
	if routes == nil {
		return []route{in.directRoute(j, j.candidates())}
	}
	return routes
}

// directRoute asks Terraform's registry only if nothing else is allowed, whatever the lock file names.
// Its terms limit it to use with Terraform, so the user has to spell it out.
func (in *installer) directRoute(j *job, allowed []addrs.Source) route {
	source := allowed[max(0, slices.IndexFunc(allowed, func(s addrs.Source) bool { return s.Host == addrs.OpenTofuHost }))]
	return route{registry{in.client(j, source.Host), in.settings.Registry(source.Host, cliconfig.Providers)}, []addrs.Source{source}}
}

func (in *installer) client(j *job, host string) client {
	return client{in.web, reporter{in, j}, host, in.settings.Token(host)}
}

// offers tolerates a failure under one host if the other has the provider,
// because some mirrors answer a missing file with "forbidden".
func (r route) offers(ctx context.Context) ([]offer, error) {
	var all []offer
	for i, source := range r.sources {
		offers, err := r.method.offers(ctx, source)
		if err != nil && len(all) == 0 {
			if rest, _ := (route{r.method, r.sources[i+1:]}).offers(ctx); len(rest) > 0 {
				return rest, nil
			}
			return nil, err
		}
		all = append(all, offers...)
	}
	return all, nil
}

func noBuild(v *version.Version, where method, others []string) error {
	problem := diag.Errorf(diag.Pos{}, "version %s has no build for %s in %s", v, platform, where)
	if len(others) == 0 {
		return problem.Mend("Require a version that has one.")
	}
	slices.Sort(others)
	return problem.Mend("It has builds for %s. Require a version that has one for this platform.", listOf(others))
}

type ociMirror struct{}

func (ociMirror) String() string { return "an oci_mirror" }

func (ociMirror) offers(context.Context, addrs.Source) ([]offer, error) {
	return nil, errors.New("oci_mirror is not supported: exclude this provider from it, or name a filesystem mirror with --plugin-dir")
}
