// Package release tells which Corbel a program was built with.
package release

import (
	"fmt"
	"runtime"
	"runtime/debug"

	"github.com/corbel-iac/corbel/internal/compat"
)

const module = "github.com/corbel-iac/corbel"

// Describe is what the version commands print.
func Describe() string {
	version := "(unknown version)"
	if info, ok := debug.ReadBuildInfo(); ok {
		for _, m := range append(info.Deps, &info.Main) {
			switch {
			case m.Path != module:
			case m.Replace != nil:
				version = fmt.Sprintf("from %s %s", m.Replace.Path, m.Replace.Version)
			default:
				version = m.Version
			}
		}
	}
	return fmt.Sprintf("Corbel %s\nbuilt with %s for %s_%s, compatible with OpenTofu %s",
		version, runtime.Version(), runtime.GOOS, runtime.GOARCH, compat.TerraformVersion)
}
