package install

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/corbel-iac/corbel/internal/addrs"
	"github.com/corbel-iac/corbel/internal/provider/install/constraint"
)

// filesystemMirror is a directory of packages, packed or unpacked.
type filesystemMirror string

func (m filesystemMirror) String() string { return "the directory " + string(m) }

func (m filesystemMirror) dirOf(source addrs.Source) string {
	return filepath.Join(string(m), source.Host, source.Namespace, source.Type)
}

func (m filesystemMirror) has(source addrs.Source) bool { return isDir(m.dirOf(source)) }

func (m filesystemMirror) advice(source addrs.Source) string {
	if !isDir(string(m)) {
		return "That directory does not exist. Check --plugin-dir, CORBEL_PLUGIN_DIR or your CLI configuration file."
	}
	return fmt.Sprintf("Install it there: put its executable in %s, or its zip file in %s.",
		filepath.Join(m.dirOf(source), "VERSION", platform), m.dirOf(source))
}

// build is a package for one version and platform.
type build struct {
	version, platform string
	origin            origin
}

func (m filesystemMirror) offers(_ context.Context, source addrs.Source) ([]offer, error) {
	builds, err := m.builds(source)
	platforms := map[string][]string{}
	for _, b := range builds {
		platforms[b.version] = append(platforms[b.version], b.platform)
	}
	var offers []offer
	for _, b := range builds {
		v, err := constraint.ParseVersion(b.version)
		if err != nil {
			continue
		}
		b.origin.trust = "from " + m.String()
		o := offer{source: source, version: v, locate: func(context.Context) (origin, error) { return b.origin, nil }}
		if b.platform != platform {
			o.unusable = noBuild(v, m, platforms[b.version])
		}
		offers = append(offers, o)
	}
	return offers, err
}

// builds lists unpacked packages before packed ones, since they need no copy.
func (m filesystemMirror) builds(source addrs.Source) ([]build, error) {
	dir := m.dirOf(source)
	entries, err := os.ReadDir(dir)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	var unpacked, packed []build
	for _, entry := range entries {
		path := filepath.Join(dir, entry.Name())
		rest, named := strings.CutPrefix(strings.ToLower(entry.Name()), executablePrefix+source.Type+"_")
		if rest, zipped := strings.CutSuffix(rest, ".zip"); named && zipped {
			version, target, _ := strings.Cut(rest, "_")
			packed = append(packed, build{version, target, origin{archive: path}})
			continue
		}
		targets, _ := os.ReadDir(path) // A mirror may also hold index files.
		for _, target := range targets {
			if dir := filepath.Join(path, target.Name()); isDir(dir) {
				unpacked = append(unpacked, build{entry.Name(), target.Name(), origin{dir: dir}})
			}
		}
	}
	return slices.Concat(unpacked, packed), err
}

func isDir(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}
