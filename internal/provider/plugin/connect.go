package plugin

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/corbel-iac/corbel/internal/diag"
	"github.com/corbel-iac/corbel/internal/provider/bundled"
	"github.com/hashicorp/go-hclog"
	goplugin "github.com/hashicorp/go-plugin"
	"github.com/hashicorp/go-plugin/runner"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
)

const (
	// closeGrace is how long a provider has to end by itself when asked to.
	closeGrace = 2 * time.Second
	// Fixed windows spare the ping with which gRPC would size them after each reply.
	flowWindow = 16 << 20
)

// connection is a running provider and the channel to it.
type connection struct {
	name     string
	process  *process
	plugin   *goplugin.Client
	channel  *grpc.ClientConn
	protocol int
	// sweeper is nil for most providers.
	sweeper *sweeper

	closeOnce     sync.Once
	closed        atomic.Bool
	crashReported atomic.Bool
}

func connect(ctx context.Context, executable Executable, options Options) (*connection, error) {
	cannotStart := func(err error) error {
		return diag.Errorf(diag.Pos{}, "cannot start provider %s: %v", options.Name, err)
	}
	cmd, err := command(executable, options)
	if err != nil {
		return nil, cannotStart(err)
	}
	log, err := openLog(options)
	if err != nil {
		return nil, cannotStart(err)
	}
	chatty := executable.Bundled || executable.Path == ""
	c := &connection{name: options.Name, process: newProcess(cmd, &output{log: log}, chatty)}
	c.process.offline = options.Offline
	if managesMemory(executable.Source, options.Env) {
		cmd.Env = append(cmd.Env, lazyCollector)
		c.sweeper = newSweeper(cmd.Path, c.stopIdle)
	}
	err = c.dial(ctx, options.StartTimeout)
	if err == nil {
		return c, nil
	}
	defer c.Close()
	if cmd.Process == nil {
		return nil, cannotStart(err)
	}
	return nil, c.explainStart(ctx, err, options.StartTimeout)
}

func command(executable Executable, options Options) (cmd *exec.Cmd, err error) {
	if bundled.IsChild() {
		return nil, errors.New("this process is itself a provider; run Corbel from main or a test, not from an init function or a provider")
	}
	path := executable.Path
	if path == "" {
		if _, ok := bundled.Lookup(executable.Source); !ok {
			return nil, fmt.Errorf("%s is not bundled into this program; import the package that registers it", executable.Source)
		}
		if path, err = bundled.Self(); err != nil {
			return nil, err
		}
	}
	if path, err = filepath.Abs(path); err != nil {
		return nil, err
	}
	cmd = exec.Command(path)
	cmd.Dir = options.Dir
	cmd.Env = slices.Concat(options.Env, logVariables(options.Env, executable.Source.Type))
	if dir, err := filepath.Abs(options.Dir); err == nil {
		cmd.Env = append(cmd.Env, "PWD="+dir)
	}
	if executable.Bundled || executable.Path == "" {
		cmd.Env = append(cmd.Env, bundled.ChildVariable(executable.Source))
		// The arguments only tell the processes apart in a listing.
		cmd.Args = append(cmd.Args, "provider", options.Name)
	}
	return cmd, nil
}

var errStartTimeout = errors.New("the provider took too long to start")

// dial starts the process and opens the channel. The socket is removed as soon
// as that is done, so that not even SIGKILL can leave it behind.
func (c *connection) dial(ctx context.Context, limit time.Duration) error {
	ctx, cancel := context.WithTimeoutCause(ctx, limit, errStartTimeout)
	defer cancel()
	unwatch := context.AfterFunc(ctx, c.process.kill)

	var socketDir string
	defer func() { _ = os.RemoveAll(socketDir) }()
	config := c.clientConfig()
	config.StartTimeout = limit + closeGrace
	config.RunnerFunc = func(_ hclog.Logger, handshake *exec.Cmd, dir string) (runner.Runner, error) {
		socketDir = dir
		c.process.cmd.Env = append(c.process.cmd.Env, handshake.Env...)
		return c.process, nil
	}
	c.plugin = goplugin.NewClient(config)
	address, err := c.plugin.Start()
	if err == nil {
		defer removeSocket(address)
		var client goplugin.ClientProtocol
		if client, err = c.plugin.Client(); err == nil {
			c.channel, c.protocol = client.(*goplugin.GRPCClient).Conn, c.plugin.NegotiatedVersion()
		}
	}
	if !unwatch() {
		return context.Cause(ctx)
	}
	return err
}

func (c *connection) clientConfig() *goplugin.ClientConfig {
	return &goplugin.ClientConfig{
		HandshakeConfig: goplugin.HandshakeConfig{
			MagicCookieKey:   "TF_PLUGIN_MAGIC_COOKIE",
			MagicCookieValue: "d602bf8f470bc67ca7faa0386276bbdd4330efaf76d1a219cb4d6991ca9872b2",
		},
		// The sets are empty because calls go straight to the channel.
		VersionedPlugins: map[int]goplugin.PluginSet{5: {}, 6: {}},
		AllowedProtocols: []goplugin.Protocol{goplugin.ProtocolGRPC},
		AutoMTLS:         true,
		SkipHostEnv:      true,
		UnixSocketConfig: &goplugin.UnixSocketConfig{TempDir: socketParent()},
		Logger:           hclog.NewNullLogger(),
		SyncStdout:       &lineWriter{each: func(line []byte) { c.process.output.log.write(hclog.NoLevel, line) }},
		SyncStderr:       c.process.output.stream(),
		GRPCDialOptions: []grpc.DialOption{
			grpc.WithStaticStreamWindowSize(flowWindow),
			grpc.WithStaticConnWindowSize(flowWindow),
			grpc.WithIdleTimeout(0),
			grpc.WithDisableRetry(),
		},
	}
}

// removeSocket is for old providers, which ignore the directory that they are given.
func removeSocket(address net.Addr) {
	if info, err := os.Lstat(address.String()); err == nil && info.Mode().Type() == fs.ModeSocket {
		_ = os.Remove(address.String())
	}
}

func (c *connection) explainStart(ctx context.Context, err error, limit time.Duration) error {
	p := c.process
	p.kill()
	<-p.done
	fields := strings.Split(p.handshake.found, "|")
	switch {
	case ctx.Err() != nil:
		return diag.Errorf(diag.Pos{}, "interrupted while starting provider %s", c.name)
	case errors.Is(err, errStartTimeout):
		return p.tooSlow("provider %s hung while starting: %s did not answer within %s", c.name, p.cmd.Path, limit)
	case len(fields) > 1 && fields[1] != "5" && fields[1] != "6":
		return diag.Errorf(diag.Pos{}, "provider %s speaks plugin protocol %s, but Corbel needs 5 or 6", c.name, fields[1]).
			Mend("Use a version of it that was built for Terraform 0.12 or later.")
	// go-plugin cancels its first call if the process has ended by then.
	case len(fields) > 1 && status.Code(err) == codes.Canceled:
		return p.failure("provider %s crashed while starting (%s)", c.name, p.cmd.ProcessState)
	case len(fields) > 1:
		return p.failure("cannot connect to provider %s: %v", c.name, err)
	case p.handshake.refused || p.cmd.ProcessState.Success():
		return p.failure("provider %s failed while starting: %s is not a Terraform provider, as it gave no handshake", c.name, p.cmd.Path)
	default:
		return p.failure("provider %s crashed while starting (%s): %s is broken, or is not a Terraform provider", c.name, p.cmd.ProcessState, p.cmd.Path)
	}
}

// Close implements provider.Provider.
func (c *connection) Close() error {
	c.closeOnce.Do(func() {
		c.closed.Store(true)
		// go-plugin would wait for ever on a provider that no longer answers.
		defer time.AfterFunc(closeGrace, c.process.kill).Stop()
		c.plugin.Kill()
		c.process.output.log.close()
	})
	return nil
}
