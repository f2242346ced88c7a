// Package plugin runs providers as child processes and talks to them over
// gRPC with mutual TLS, in protocol 5 or 6.
package plugin

import (
	"context"
	"errors"
	"io"
	"time"

	"github.com/corbel-iac/corbel/internal/addrs"
	"github.com/corbel-iac/corbel/internal/provider"
)

// Executable is a provider that is ready to start.
type Executable struct {
	Source addrs.Source
	// Path is the provider's binary. Empty means this program, and implies Bundled.
	Path string
	// Bundled says that the binary is a program with the provider compiled into it.
	Bundled bool
	// Hash identifies the package's content, and is the key of the schema
	// cache. Without it nothing is cached.
	Hash string
}

// Options are the surroundings of one process. The zero value works.
type Options struct {
	// Name is what errors call the process, such as "aws.tokyo". It defaults to the provider's type.
	Name string
	// Dir is the working directory. It defaults to ours.
	Dir string
	// Env is the whole environment. Nil means ours.
	Env []string
	// CacheDir holds cached schemas, and may be shared between processes.
	// Without it nothing is cached.
	CacheDir string
	// Descriptions keeps the schema's description text, and bypasses the cache.
	Descriptions bool
	// StartTimeout limits the wait for the handshake. It defaults to a minute.
	StartTimeout time.Duration
	// Log receives the provider's logs if TF_LOG asks for them and TF_LOG_PATH
	// names no file. It defaults to standard error.
	Log io.Writer
}

// Start runs a provider and loads its schema. The context limits only the
// start; the process lives until Close, or until this program ends. The error
// is a diag.Diagnostic or a diag.List.
func Start(ctx context.Context, executable Executable, options Options) (provider.Provider, error) {
	return nil, errors.New("plugin: starting providers is not implemented")
}

// LoadSchema returns a provider's schema from the cache, or else from a process that it starts and ends.
func LoadSchema(ctx context.Context, executable Executable, options Options) (*provider.Schema, error) {
	return nil, errors.New("plugin: loading schemas is not implemented")
}
