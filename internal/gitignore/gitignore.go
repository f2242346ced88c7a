// Package gitignore keeps the files that hold secrets out of the repositories that "corbel new" has set up.
package gitignore

import (
	"errors"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// heading also tells that Corbel may add to a file.
const heading = "# State, saved plans, exported secrets and mirrors of the program hold secrets."

const rules = heading + `
# Corbel adds those that are given other names. Do commit .terraform.lock.hcl.
*.tfstate
*.tfstate.*
*.backup
*.journal
tfplan
*.tfplan
secrets*.tfvars
secrets*.tfvars.json
terraform.d/
.terraform/
/out/
`

// Start writes the rules to the .gitignore of dir, after what it has already.
func Start(dir string) error {
	file, text := filepath.Join(dir, ".gitignore"), rules
	if info, err := os.Stat(file); err == nil && info.Size() > 0 {
		text = "\n" + text
	}
	return appendTo(file, text)
}

// Cover adds a rule for each file or directory that has none, to the nearest .gitignore above it that Start has
// written. Without one, or if it cannot be written, nothing happens: the repository is then the user's to look after.
func Cover(files ...string) {
	for _, file := range files {
		if absolute, err := filepath.Abs(file); err == nil {
			cover(absolute)
		}
	}
}

var special = regexp.MustCompile(`[*?\[\\ ]`)

func cover(file string) {
	for dir, below := filepath.Dir(file), file; dir != below; dir, below = filepath.Dir(dir), dir {
		list := filepath.Join(dir, ".gitignore")
		content, _ := os.ReadFile(list)
		lines := strings.Split(strings.ReplaceAll(string(content), "\r", ""), "\n")
		if !slices.Contains(lines, heading) {
			continue
		}
		relative, _ := filepath.Rel(dir, file) // One is above the other.
		relative = filepath.ToSlash(relative)
		rule := "/" + special.ReplaceAllString(relative, `\$0`)
		if !slices.ContainsFunc(lines, func(line string) bool { return line == rule || matches(line, relative) }) {
			if lines[len(lines)-1] != "" {
				rule = "\n" + rule
			}
			_ = appendTo(list, rule+"\n")
		}
		return
	}
}

// matches knows the rules that name a file or a directory at any depth.
func matches(rule, relative string) bool {
	return slices.ContainsFunc(strings.Split(relative, "/"), func(name string) bool {
		matched, _ := path.Match(strings.TrimSuffix(rule, "/"), name)
		return matched
	})
}

func appendTo(file, text string) error {
	out, err := os.OpenFile(file, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o666)
	if err != nil {
		return err
	}
	_, err = out.WriteString(text)
	return errors.Join(err, out.Close())
}
