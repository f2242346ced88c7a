package install

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/corbel-iac/corbel/internal/diag"
)

const (
	executablePrefix = "terraform-provider-"
	dirScheme        = "h1:"
	zipScheme        = "zh:"
)

// pkg is an unpacked package whose hash is known.
type pkg struct {
	dir, h1 string
	// aliases are the hashes of the archive that it came from.
	aliases []string
	// staged tells that dir has yet to move into the cache.
	staged bool
}

func (p pkg) matches(hashes []string) bool {
	return len(hashes) == 0 || slices.ContainsFunc(hashes, func(hash string) bool {
		return hash == p.h1 || slices.Contains(p.aliases, hash)
	})
}

// fetch gets the chosen package and verifies it.
func (in *installer) fetch(ctx context.Context, j *job) (err error) {
	switch {
	case j.overridden:
		return in.fetchOverride(j)
	case j.pkg.dir != "":
	case j.origin.dir != "":
		j.pkg.dir = j.origin.dir
		j.pkg.h1, err = in.cache.memory.hashDir(j.origin.dir)
	default:
		err = in.fetchArchive(ctx, j)
	}
	if err != nil {
		return err
	}
	if !j.pkg.matches(j.origin.published) {
		return publishedMismatch(j)
	}
	if !j.pkg.matches(j.lockedHashes()) {
		return diag.Errorf(j.lock.Pos, "version %s (%s) matches none of the hashes in the lock file, so it was not started", j.version, j.origin.trust).
			Mend("Its hash is %s. Either it was tampered with, or the lock file was made for\n"+
				"another platform or another build. If you trust the package, add that hash to the provider's hashes.", j.pkg.h1)
	}
	if j.executable, err = findExecutable(j.pkg.dir, j.source.Type); err != nil {
		return fmt.Errorf("version %s (%s): %w", j.version, j.origin.trust, err)
	}
	return nil
}

// fetchOverride hashes the executable alone, because its directory may be all of GOBIN.
func (in *installer) fetchOverride(j *job) (err error) {
	if j.executable, err = findExecutable(j.origin.dir, j.source.Type); err == nil {
		j.pkg.h1, err = in.cache.memory.hashFiles(j.origin.dir, []string{filepath.Base(j.executable)})
	}
	return err
}

func publishedMismatch(j *job) error {
	return diag.Errorf(diag.Pos{}, "the download of version %s does not match its published checksum", j.version).Mend(tamperingAdvice)
}

func (in *installer) fetchArchive(ctx context.Context, j *job) (err error) {
	archive := j.origin.archive
	if archive != "" {
		zh, err := in.cache.memory.hashArchive(archive)
		if err != nil {
			return err
		}
		j.origin.published = []string{zh}
	}
	if len(j.origin.published) > 0 && in.findCached(j) {
		return nil
	}
	stage, err := in.cache.stage()
	if err != nil {
		return err
	}
	if archive == "" {
		archive = filepath.Join(stage, "archive.zip")
		if err := in.client(j, "").download(ctx, j.origin.url, archive, maxDownloadBytes); err != nil {
			return err
		}
	}
	zh, err := hashArchive(archive)
	if err != nil {
		return err
	}
	// Where the archive's own hash decides, nothing unverified gets unpacked.
	byContents := slices.ContainsFunc(j.origin.published, func(hash string) bool { return strings.HasPrefix(hash, dirScheme) })
	if !byContents && !(pkg{aliases: []string{zh}}).matches(j.origin.published) {
		return publishedMismatch(j)
	}
	if j.pkg, err = unpack(ctx, archive, filepath.Join(stage, "package")); err != nil {
		return fmt.Errorf("the archive of version %s (%s) was refused: %w", j.version, j.origin.trust, err)
	}
	j.pkg.aliases = append(j.pkg.aliases, zh)
	return nil
}

// findCached looks for an intact package that meets both the lock file and the origin.
func (in *installer) findCached(j *job) bool {
	hashes := slices.Concat(j.origin.published, j.lockedHashes())
	for _, p := range in.cache.candidates(j.source, j.version, hashes) {
		if !p.matches(j.origin.published) || !p.matches(j.lockedHashes()) {
			continue
		}
		if actual, err := in.cache.memory.hashDir(p.dir); err == nil && actual == p.h1 {
			j.pkg = p
			return true
		}
		if !j.damaged {
			reporter{in, j}.say(Warning, "the cached package in "+p.dir+" has been changed, and will not be used")
		}
		j.damaged = true
	}
	return false
}

func (in *installer) commit(_ context.Context, j *job) error {
	fresh := j.pkg.staged
	if fresh {
		if err := in.cache.adopt(j.source, j.version, &j.pkg); err != nil {
			return fmt.Errorf("adding it to the cache: %w", err)
		}
		j.executable = filepath.Join(j.pkg.dir, filepath.Base(j.executable))
	}
	if !j.overridden && (fresh || j.lockedHashes() == nil) {
		reporter{in, j}.say(Installed, j.origin.trust)
	}
	return nil
}

func findExecutable(dir, providerType string) (string, error) {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return "", err
	}
	name := executablePrefix + providerType
	for _, entry := range entries {
		rest, ok := strings.CutPrefix(entry.Name(), name)
		if !ok || rest != "" && rest[0] != '_' && rest[0] != '.' {
			continue
		}
		path := filepath.Join(dir, entry.Name())
		info, err := os.Stat(path)
		switch {
		case err != nil:
			return "", err
		case info.IsDir():
		case runtime.GOOS != "windows" && info.Mode()&0o111 == 0:
			return "", errors.New(path + " is not executable: run chmod +x on it")
		default:
			return path, nil
		}
	}
	return "", fmt.Errorf("the package has no executable whose name starts with %s", name)
}
