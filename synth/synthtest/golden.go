package synthtest

import (
	"errors"
	"flag"
	"io/fs"
	"maps"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/rogpeppe/go-internal/diff"

	"github.com/corbel-iac/corbel/synth/hcl"
)

// The name is not "update", which many test packages define for themselves.
var update = flag.Bool("update-golden", false, "make synthtest's AssertGolden write the HCL instead of comparing it")

// AssertGolden checks that the program's HCL, which holds no secrets, is what
// the directory has. With go test -update-golden, it writes the directory.
func (g *Graph) AssertGolden(dir string) bool {
	g.t.Helper()
	export, err := hcl.Render(g.Graph)
	if err == nil && *update {
		err = export.WriteDir(dir)
	}
	if err != nil {
		return g.fail("cannot export the program: %v", err)
	}
	golden, err := readHCL(os.DirFS(dir))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return g.fail("cannot read the golden files: %v", err)
	}
	files := export.Files()
	names := slices.Sorted(maps.Keys(golden))
	names = slices.Compact(slices.Sorted(slices.Values(slices.AppendSeq(names, maps.Keys(files)))))
	var changes []byte
	for _, name := range names {
		changes = append(changes, diff.Diff(path.Join(dir, name), []byte(golden[name]), "the program's "+name, []byte(files[name]))...)
	}
	return len(changes) == 0 || g.fail("the HCL differs from %s. If that is right, run go test -update-golden.\n%s", dir, changes)
}

func readHCL(dir fs.FS) (map[string]string, error) {
	files := map[string]string{}
	err := fs.WalkDir(dir, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() || path.Ext(name) != ".tf" {
			return err
		}
		text, err := fs.ReadFile(dir, name)
		// Git may check the files out with CRLF. An export has no bare CR of its own.
		files[name] = strings.ReplaceAll(string(text), "\r\n", "\n")
		return err
	})
	return files, err
}
