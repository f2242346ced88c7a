package plugin

import (
	"bufio"
	"context"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/corbel-iac/corbel/internal/provider"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// TestMain lets the test binary play an engine that starts a provider, names its processes and waits.
func TestMain(m *testing.M) {
	switch os.Getenv("PLAY_ENGINE") {
	case "":
		os.Exit(m.Run())
	case "prompted":
		playPromptedEngine()
		return
	}
	p, err := Start(context.Background(), Executable{Source: source("six")}, Options{})
	if err != nil {
		panic(err)
	}
	applied, _ := p.Apply(context.Background(), creation("spawn"))
	fmt.Println(p.(*client).process.ID(), applied.New.State.GetAttr("id").AsString())
	time.Sleep(time.Hour)
}

func running(pid string) bool {
	stat, err := os.ReadFile("/proc/" + pid + "/stat")
	return err == nil && !strings.Contains(string(stat), ") Z ")
}

func TestNoDescendantOutlivesAKilledEngine(t *testing.T) {
	temporary := shortTempDir(t)
	engine := exec.CommandContext(t.Context(), os.Args[0])
	engine.Env = with("PLAY_ENGINE=1")
	stdout, err := engine.StdoutPipe()
	require.NoError(t, err)
	require.NoError(t, engine.Start())
	line, err := bufio.NewReader(stdout).ReadString('\n')
	require.NoError(t, err)
	pids := strings.Fields(line)
	require.True(t, running(pids[0]) && running(pids[1]))

	require.NoError(t, engine.Process.Kill())
	assert.Error(t, engine.Wait())
	assert.Eventually(t, func() bool { return !running(pids[0]) && !running(pids[1]) }, patience, glance)
	assertEmptyDir(t, temporary)
}

func TestCloseEndsTheProvidersOwnChildren(t *testing.T) {
	c := start(t, "six", Options{})
	applied, problems := c.Apply(t.Context(), creation("spawn"))
	require.Empty(t, problems)
	require.NoError(t, c.Close())
	assert.True(t, c.process.cmd.ProcessState.Success(), "it was asked, not killed")
	assert.Eventually(t, func() bool { return !running(applied.New.State.GetAttr("id").AsString()) }, patience, glance)
}

func TestProviderOutlivesTheThreadAndContextThatStartedIt(t *testing.T) {
	started := make(chan provider.Provider)
	go func() {
		// A goroutine that ends while locked takes its thread with it.
		runtime.LockOSThread()
		ctx, cancel := context.WithCancel(t.Context())
		p, err := Start(ctx, Executable{Source: source("six")}, Options{})
		cancel()
		assert.NoError(t, err)
		started <- p
	}()
	p := <-started
	require.NotNil(t, p)
	defer p.Close()
	assert.False(t, p.(*client).process.exitsWithin(100*time.Millisecond))
	assert.Empty(t, p.ValidateResource(t.Context(), "fake_thing", thingNamed("a")))
}
