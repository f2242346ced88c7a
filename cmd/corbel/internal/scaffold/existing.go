package scaffold

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"regexp"
	"strings"
)

// stackFile matches a configuration, a state with its backups, journal and workspaces, and a working directory's settings.
var stackFile = regexp.MustCompile(`\.(tf|tofu)(\.json)?$|\.tfstate(\.|$)|^\.terraform$|^terragrunt\.hcl$`)

// survey accepts a directory with other files, such as a new repository's, but none with Go in it.
// It returns a name in dir that belongs to an existing stack, if there is one.
func survey(dir string) (stack string, err error) {
	entries, err := os.ReadDir(dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return "", fmt.Errorf("%s cannot hold a module: %w", dir, err)
	}
	for _, entry := range entries {
		// Some file systems ignore case.
		switch name := strings.ToLower(entry.Name()); {
		case name == "go.mod" || name == "go.sum" || strings.HasSuffix(name, ".go"):
			return "", fmt.Errorf("%s already holds %s: choose a directory without Go code", dir, entry.Name())
		case stackFile.MatchString(name) && (stack == "" || stack[0] == '.'):
			stack = entry.Name()
		}
	}
	return stack, nil
}
