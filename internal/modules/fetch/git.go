package fetch

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/corbel-iac/corbel/internal/diag"
)

// clone checks out a ref in an empty directory. It leaves credentials to the git program.
func clone(ctx context.Context, address *url.URL, dir string, environ []string) error {
	ref, remote := cmp.Or(address.Query().Get("ref"), "HEAD"), *address
	remote.RawQuery = ""
	switch {
	case !slices.Contains([]string{"https", "http", "ssh", "git", "file"}, remote.Scheme):
		return fmt.Errorf("git is not used over %s", remote.Scheme)
	case strings.HasPrefix(ref, "-") || strings.Contains(ref, ":"):
		return fmt.Errorf("%q is not a branch, a tag or a commit", ref)
	case address.Query().Has("sshkey"):
		return errors.New("a key in the source is not used: give it to ssh-agent, or name it in GIT_SSH_COMMAND")
	}
	r := repository{ctx: ctx, dir: dir, remote: &remote, environ: environ}
	if err := r.run([]string{"init", "--quiet"}, []string{"remote", "add", "origin", remote.String()}); err != nil {
		return err
	}
	if r.run([]string{"fetch", "--quiet", "--depth=1", "origin", ref}, []string{"checkout", "--quiet", "FETCH_HEAD", "--"}) != nil {
		// A short commit ID needs the history, and some servers give nothing less.
		if err := r.run([]string{"fetch", "--quiet", "--tags", "origin", "+refs/heads/*:refs/remotes/origin/*", "+HEAD:refs/remotes/origin/HEAD"}); err != nil {
			return err
		}
		checkOut := func(name string) bool { return r.run([]string{"checkout", "--quiet", "--detach", name, "--"}) == nil }
		if !checkOut("origin/"+ref) && !checkOut(ref) {
			return fmt.Errorf("it has no branch, tag or commit %q", ref)
		}
	}
	if _, missing := os.Stat(filepath.Join(dir, ".gitmodules")); missing == nil {
		return r.run([]string{"submodule", "--quiet", "update", "--init", "--recursive"})
	}
	return nil
}

type repository struct {
	ctx     context.Context
	dir     string
	remote  *url.URL
	environ []string
}

// ownRepository names the variables with which a git hook would turn these commands on the user's repository.
var ownRepository = []string{"GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_OBJECT_DIRECTORY"}

func (r repository) run(commands ...[]string) error {
	for _, arguments := range commands {
		// The checksum must be the same on every machine.
		cmd := exec.CommandContext(r.ctx, "git", append([]string{"-c", "core.autocrlf=false", "-c", "core.eol=lf"}, arguments...)...)
		cmd.Env = r.environ
		cmd.Dir, cmd.Env = r.dir, slices.DeleteFunc(cmd.Environ(), func(entry string) bool {
			name, _, _ := strings.Cut(entry, "=")
			return slices.Contains(ownRepository, name)
		})
		if output, err := cmd.CombinedOutput(); err != nil {
			said := strings.TrimSpace(string(output))
			if r.remote.User != nil && r.remote.Scheme != "ssh" {
				said = strings.ReplaceAll(said, r.remote.User.String()+"@", "")
			}
			return diag.Errorf(diag.Pos{}, "git %s failed: %v", arguments[0], err).Mend("%s", said)
		}
	}
	return nil
}
