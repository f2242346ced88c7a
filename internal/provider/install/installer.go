package install

import (
	"cmp"
	"context"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/corbel-iac/corbel/internal/diag"
	"github.com/corbel-iac/corbel/internal/provider/install/cliconfig"
)

// parallelism bounds the providers that are fetched at once.
const parallelism = 8

// installer is what the jobs of one call share.
type installer struct {
	options Options
	// pluginDir is the only source, unless it is empty.
	pluginDir string
	settings  *cliconfig.Config
	cache     *cache
	web       *web
	reporting sync.Mutex
}

func newInstaller(options Options) (*installer, error) {
	env := options.environment()
	in := &installer{options: options, cache: newCache(CacheDir(options)), web: newWeb(options.Transport, env)}
	in.web.offline = " To work offline, name a filesystem mirror with --plugin-dir."
	if dir := cmp.Or(options.PluginDir, env["CORBEL_PLUGIN_DIR"]); dir != "" {
		in.pluginDir = options.path(dir)
		in.settings = &cliconfig.Config{Explicit: true, Methods: []cliconfig.Method{{Kind: cliconfig.FilesystemMirror, Path: dir}}}
		return in, nil
	}
	var err error
	in.settings, err = cliconfig.Load(env)
	return in, err
}

// run takes all jobs through each stage together: a misspelt provider wastes no
// download, and nothing enters the cache until every package has been verified.
func run(ctx context.Context, jobs []*job, options Options) error {
	if len(jobs) == 0 {
		return nil
	}
	in, err := newInstaller(options)
	if err != nil {
		return err
	}
	defer in.web.close()
	defer in.cache.discardStaged()
	for _, stage := range []func(context.Context, *job) error{in.choose, in.fetch, in.commit} {
		if err := forEach(ctx, jobs, stage); err != nil {
			return err
		}
	}
	in.cache.memory.save()
	return nil
}

func forEach(ctx context.Context, jobs []*job, stage func(context.Context, *job) error) error {
	problems := make([]diag.List, len(jobs))
	var group errgroup.Group
	group.SetLimit(parallelism)
	for i, j := range jobs {
		group.Go(func() error {
			problems[i] = j.problems(stage(ctx, j))
			return ctx.Err()
		})
	}
	if group.Wait() != nil {
		return diag.Errorf(diag.Pos{}, "installing providers was interrupted: %v", context.Cause(ctx))
	}
	return slices.Concat(problems...).Err()
}

func (in *installer) report(event Event) {
	if in.options.Progress != nil {
		in.reporting.Lock()
		defer in.reporting.Unlock()
		in.options.Progress(event)
	}
}

// reporter sends events about one provider or module.
type reporter struct {
	in  *installer
	job interface{ event(EventKind, string) Event }
}

func (r reporter) say(kind EventKind, detail string) { r.in.report(r.job.event(kind, detail)) }

func (r reporter) received(done, total int64) {
	event := r.job.event(Received, "")
	event.Done, event.Total = done, total
	r.in.report(event)
}
