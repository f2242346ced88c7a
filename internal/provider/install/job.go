package install

import (
	"bytes"
	"cmp"
	"fmt"
	"maps"
	"path/filepath"
	"slices"

	"github.com/hashicorp/go-version"

	"github.com/corbel-iac/corbel/internal/addrs"
	"github.com/corbel-iac/corbel/internal/atomicfile"
	"github.com/corbel-iac/corbel/internal/diag"
	"github.com/corbel-iac/corbel/internal/program"
	"github.com/corbel-iac/corbel/internal/provider/install/constraint"
	"github.com/corbel-iac/corbel/internal/provider/install/lockfile"
)

// job is one provider on its way from a requirement to a verified package.
type job struct {
	wanted      addrs.Source
	constraints []program.Constraint
	// lockedAs is zero if the lock file has no entry.
	lockedAs addrs.Source
	lock     lockfile.Entry

	allowed constraint.Set
	source  addrs.Source
	version *version.Version
	origin  origin
	// overridden tells that the package comes from dev_overrides, outside the lock file.
	overridden bool

	// damaged tells that the cached package was found changed.
	damaged    bool
	pkg        pkg
	executable string
}

func newJobs(requirements []*program.Requirement, locks lockfile.File) ([]*job, error) {
	var jobs []*job
	for _, requirement := range requirements {
		if i := indexOfJob(jobs, requirement.Source); i >= 0 {
			jobs[i].wanted.Host = cmp.Or(jobs[i].wanted.Host, requirement.Source.Host)
			jobs[i].constraints = slices.Concat(jobs[i].constraints, requirement.Constraints)
		} else {
			jobs = append(jobs, &job{wanted: requirement.Source, constraints: requirement.Constraints})
		}
	}
	for _, j := range jobs {
		j.takeLock(locks)
	}
	for _, requirement := range requirements {
		for _, dir := range requirement.LockedIn {
			inherited, err := lockfile.Read(filepath.Join(dir, LockFileName))
			if err != nil {
				return nil, err
			}
			jobs[indexOfJob(jobs, requirement.Source)].takeLock(inherited)
		}
	}
	return jobs, nil
}

// takeLock keeps the first entry that it finds.
func (j *job) takeLock(locks lockfile.File) {
	for _, source := range j.candidates() {
		if entry, ok := locks[source]; ok && !j.isLocked() {
			j.lockedAs, j.lock = source, entry
		}
	}
}

func indexOfJob(jobs []*job, source addrs.Source) int {
	return slices.IndexFunc(jobs, func(j *job) bool { return j.wanted.Matches(source) })
}

// candidates lists the wanted source under each host that it may have, the preferred one first.
func (j *job) candidates() []addrs.Source {
	if j.wanted.Host != "" {
		return []addrs.Source{j.wanted}
	}
	first, second := j.wanted, j.wanted
	first.Host, second.Host = addrs.OpenTofuHost, addrs.TerraformHost
	if j.lockedAs == second {
		first, second = second, first
	}
	return []addrs.Source{first, second}
}

func (j *job) isLocked() bool { return j.lock.Version != nil }

// lockedHashes are those that the selected package must match one of, if there are any.
func (j *job) lockedHashes() []string {
	// Each public registry has builds of its own of HashiCorp's providers. Of all others they serve the same archives.
	sameBuild := j.source == j.lockedAs || j.source.Namespace != "hashicorp"
	if j.isLocked() && sameBuild && j.version.Equal(j.lock.Version) {
		return j.lock.Hashes
	}
	return nil
}

func (j *job) hashesToLock() []string {
	hashes := slices.Concat(j.lockedHashes(), j.origin.vouched)
	if len(hashes) == 0 {
		// OpenTofu checks a mirror's archive before unpacking it, when the hash of its contents may not match.
		hashes = j.pkg.aliases
	}
	return append(hashes, j.pkg.h1)
}

func (j *job) provider() Provider {
	return Provider{Source: j.source, Version: j.version.String(), Executable: j.executable, Hash: j.pkg.h1}
}

func (j *job) event(kind EventKind, detail string) Event {
	event := Event{Kind: kind, Source: cmp.Or(j.source, j.wanted), Detail: detail}
	if j.version != nil {
		event.Version = j.version.String()
	}
	return event
}

// problems attributes an error to the provider, and to the line that requires it.
func (j *job) problems(err error) diag.List {
	var pos diag.Pos
	for _, c := range j.constraints {
		pos = cmp.Or(pos, c.Pos)
	}
	return diag.FromError(err).At(pos, "provider "+j.wanted.String())
}

// updateLocks records the jobs, and leaves the file alone if that changes nothing in its meaning.
func updateLocks(path string, locks lockfile.File, jobs []*job, options Options) error {
	before := locks.Bytes()
	maps.DeleteFunc(locks, func(source addrs.Source, _ lockfile.Entry) bool {
		return !options.keeps(source) && !slices.ContainsFunc(jobs, func(j *job) bool { return j.lockedAs == source })
	})
	for _, j := range jobs {
		if j.overridden {
			continue
		}
		delete(locks, j.lockedAs)
		locks[j.source] = lockfile.Entry{Version: j.version, Constraints: j.allowed.String(), Hashes: j.hashesToLock()}
	}
	if after := locks.Bytes(); !bytes.Equal(before, after) {
		if err := atomicfile.Write(path, after, 0o644); err != nil {
			return fmt.Errorf("writing the lock file: %w", err)
		}
	}
	return nil
}
