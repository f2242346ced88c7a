// Package plugin runs providers as child processes and talks to them over
// gRPC with mutual TLS, in protocol 5 or 6.
package plugin

import (
	"cmp"
	"context"
	"io"
	"os"
	"time"

	"golang.org/x/sync/singleflight"

	"github.com/corbel-iac/corbel/internal/addrs"
	"github.com/corbel-iac/corbel/internal/diag"
	"github.com/corbel-iac/corbel/internal/provider"
	"github.com/corbel-iac/corbel/internal/provider/plugin/wire"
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
	// Offline keeps the process, and those that it starts, from connecting to anything.
	Offline bool
	// CacheDir holds cached schemas, and may be shared between processes.
	// Without it nothing is cached.
	CacheDir string
	// Descriptions keeps the schema's description text.
	Descriptions bool
	// StartTimeout limits the wait for the handshake, and again for the schema.
	// It defaults to CORBEL_PROVIDER_START_TIMEOUT, or else a minute.
	StartTimeout time.Duration
	// Strike, which may be nil, takes the secrets out of a line of the logs.
	Strike func(line string) string
	// Log receives the provider's logs if TF_LOG asks for them and TF_LOG_PATH
	// names no file. It defaults to standard error.
	Log io.Writer
}

func (o Options) withDefaults(executable Executable) Options {
	o.Name = cmp.Or(o.Name, executable.Source.Type)
	if o.Env == nil {
		o.Env = os.Environ()
	}
	if o.Log == nil {
		o.Log = os.Stderr
	}
	return o
}

const startTimeoutVariable = "CORBEL_PROVIDER_START_TIMEOUT"

func (o Options) startTimeout() (time.Duration, error) {
	text := cmp.Or(lookupEnv(o.Env, startTimeoutVariable), "1m")
	limit, err := time.ParseDuration(text)
	if err != nil || limit <= 0 {
		return 0, diag.Errorf(diag.Pos{}, "%s is %q, which is not a duration such as 90s or 5m", startTimeoutVariable, text)
	}
	return cmp.Or(o.StartTimeout, limit), nil
}

// Start runs a provider and loads its schema. The context limits only the
// start; the process lives until Close, or until this program ends. The error
// is a diag.Diagnostic or a diag.List.
func Start(ctx context.Context, executable Executable, options Options) (provider.Provider, error) {
	options = options.withDefaults(executable)
	var err error
	if options.StartTimeout, err = options.startTimeout(); err != nil {
		return nil, err
	}
	conn, err := connect(ctx, executable, options)
	if err != nil {
		return nil, err
	}
	c := &client{connection: conn}
	if err := c.loadSchema(ctx, cacheFor(executable, options), options); err != nil {
		_ = c.Close()
		return nil, err
	}
	return c, nil
}

// LoadSchema returns a provider's schema from the cache, or else from a process that it starts and ends.
func LoadSchema(ctx context.Context, executable Executable, options Options) (*provider.Schema, error) {
	options = options.withDefaults(executable)
	if cached := cacheFor(executable, options).read(); cached != nil {
		return decodeSchemas(cached, options)
	}
	p, err := Start(ctx, executable, options)
	if err != nil {
		return nil, err
	}
	return p.Schema(), p.Close()
}

// fetches lets aliases that start together share one schema call, which can cost each of them seconds.
var fetches singleflight.Group

// obtainSchemas makes the schema call unless the cache, or another process of the same package, has the answer.
func (c *client) obtainSchemas(ctx context.Context, cache schemaCache, limit time.Duration) (*wire.Schemas, error) {
	if cache == "" {
		return c.fetchSchemas(ctx, limit)
	}
	asked := false
	result, err, _ := fetches.Do(string(cache), func() (any, error) {
		if cached := cache.read(); cached != nil {
			return cached, nil
		}
		asked = true
		fetched, err := c.fetchSchemas(ctx, limit)
		if err == nil {
			cache.write(fetched)
		}
		return fetched, err
	})
	schemas := result.(*wire.Schemas)
	// Some providers set themselves up in the schema call, and so need it every time.
	if asked || schemas.GetReply().GetAbilities().GetSchemaCallOptional() {
		return schemas, err
	}
	return c.fetchSchemas(ctx, limit)
}

func (c *client) loadSchema(ctx context.Context, cache schemaCache, options Options) error {
	schemas, err := c.obtainSchemas(ctx, cache, options.StartTimeout)
	if err != nil {
		return err
	}
	if schemas.Reply.Meta != nil {
		c.meta = encodedNull
	}
	c.schema, err = decodeSchemas(schemas, options)
	return err
}

func (c *client) fetchSchemas(ctx context.Context, limit time.Duration) (*wire.Schemas, error) {
	limited, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	op := operation{doing: "reading", subject: "its schema"}
	failed := func(problems diag.List) error {
		if ctx.Err() == nil && limited.Err() != nil {
			return c.process.tooSlow("provider %s did not send its schema within %s", c.name, limit)
		}
		return problems
	}

	var reply wire.SchemaReply
	if problems, _ := c.call(limited, op, getSchema, &wire.Empty{}, &reply); problems.HasErrors() {
		return nil, failed(problems)
	}
	var identities wire.IdentitySchemaReply
	if err := c.invoke(limited, getIdentitySchemas, &wire.Empty{}, &identities); err != nil && !unimplemented(err) {
		return nil, failed(diag.List{c.explain(limited, op, err)})
	}
	return &wire.Schemas{Reply: &reply, Identities: identities.Identities}, nil
}
