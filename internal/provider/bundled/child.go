package bundled

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"syscall"

	"github.com/corbel-iac/corbel/internal/addrs"
)

const (
	// roleVariable holds the source of the provider to serve, or listRole.
	roleVariable = "CORBEL_BUNDLED_PROVIDER"
	listRole     = "list"
	listMarker   = "corbel-bundled-provider "
	// handshakeVariable says that descriptor 3 is the real standard output.
	handshakeVariable = "CORBEL_BUNDLED_HANDSHAKE"
)

var (
	role           = takeVariable(roleVariable)
	handshakeAside = takeVariable(handshakeVariable) != ""
)

// takeVariable hides the variable from the programs that a provider runs.
func takeVariable(name string) string {
	value := os.Getenv(name)
	_ = os.Unsetenv(name)
	return value
}

// IsChild reports whether this process was started to be a provider.
func IsChild() bool { return role != "" }

// ChildVariable is the environment entry that makes a program serve one of its providers.
func ChildVariable(source addrs.Source) string { return roleVariable + "=" + source.String() }

func playRole(p Provider) {
	if role == listRole {
		line, _ := json.Marshal(p)
		fmt.Printf("\n%s%s\n", listMarker, line)
		return
	}
	if wanted, err := addrs.ParseSource(role); err != nil || !p.Source.Matches(wanted) {
		return
	}
	if handshakeAside {
		os.Stdout = os.NewFile(3, "handshake")
	}
	if err := p.Serve(); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	// Unlike os.Exit, this skips the second for which the race detector lingers.
	syscall.Exit(0)
}

// Self returns a path that runs this program, even if its file has been replaced since it started.
func Self() (string, error) {
	const running = "/proc/self/exe"
	path, err := os.Executable()
	image, imageErr := os.Stat(running)
	if imageErr != nil {
		return path, err
	}
	if file, err := os.Stat(path); err == nil && os.SameFile(file, image) {
		return path, nil
	}
	return running, nil
}

// List runs a program whose main function does nothing, and returns the providers that it bundles.
func List(ctx context.Context, program string) ([]Provider, error) {
	var stderr strings.Builder
	cmd := exec.CommandContext(ctx, program)
	cmd.Env = append(os.Environ(), roleVariable+"="+listRole)
	cmd.Stderr = &stderr
	output, err := cmd.Output()
	if err != nil {
		return nil, fmt.Errorf("initialising the provider's package: %w\n%s", err, strings.TrimSpace(stderr.String()))
	}
	var providers []Provider
	for line := range strings.Lines(string(output)) {
		if text, ok := strings.CutPrefix(line, listMarker); ok {
			var p Provider
			if err := json.Unmarshal([]byte(text), &p); err != nil {
				return nil, fmt.Errorf("reading the list of bundled providers: %w", err)
			}
			providers = append(providers, p)
		}
	}
	return providers, nil
}
