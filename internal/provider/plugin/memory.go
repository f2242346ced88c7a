package plugin

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"io"
	"math"
	"os"
	"sync"
	"sync/atomic"
	"time"

	"github.com/corbel-iac/corbel/internal/addrs"
	"golang.org/x/sync/semaphore"
)

// lazyCollector spares a provider with a heap of a few megabytes a quarter of its work.
const lazyCollector = "GOGC=400"

// managesMemory holds for the local providers, unless the user has set GOGC. They have small heaps, their
// calls are quick enough to come by the thousand, and they are known to carry on after Stop.
// Any other provider may take Stop for the end of the run.
func managesMemory(source addrs.Source, env []string) bool {
	return source.Local() && lookupEnv(env, "GOGC") == ""
}

const (
	sweepInterval = 1000
	// sweepPause is how long new calls are held back, in the hope that the running ones end.
	sweepPause = 20 * time.Millisecond
)

// sweeper bounds the memory of providers on terraform-plugin-framework, which
// keeps each call's context, about 30 kB, until Stop cancels and drops them all.
// While no call runs, that is all Stop does, so it is sent at such moments.
type sweeper struct {
	harmless func() bool
	stop     func()
	calls    atomic.Int64
	// gate is shared by the running calls, or held whole by a sweep.
	gate *semaphore.Weighted
}

func newSweeper(executable string, stop func()) *sweeper {
	harmless := sync.OnceValue(func() bool { return usesOnlyFramework(executable) })
	return &sweeper{harmless: harmless, stop: stop, gate: semaphore.NewWeighted(math.MaxInt32)}
}

// usesOnlyFramework rules out versions on the older SDKs, in which Stop can be final.
// It looks for the lines of the module list that Go embeds, because debug/buildinfo
// cannot read binaries that a packager has run through patchelf.
func usesOnlyFramework(executable string) bool {
	file, err := os.Open(executable)
	if err != nil {
		return false
	}
	defer file.Close()
	found := false
	for lines := bufio.NewReaderSize(file, 1<<20); err == nil || errors.Is(err, bufio.ErrBufferFull); {
		var line []byte
		line, err = lines.ReadSlice('\n')
		if rest, ok := bytes.CutPrefix(line, []byte("dep\tgithub.com/hashicorp/terraform")); ok {
			switch module, _, _ := bytes.Cut(rest, []byte("\t")); string(module) {
			case "-plugin-framework":
				found = true
			case "", "-plugin-sdk", "-plugin-sdk/v2", "-plugin-mux":
				return false
			}
		}
	}
	return found && errors.Is(err, io.EOF)
}

// around makes a call that no sweep overlaps.
func (s *sweeper) around(ctx context.Context, call func() error) error {
	if s.calls.Add(1)%sweepInterval == 0 {
		go s.sweep()
	}
	if err := s.gate.Acquire(ctx, 1); err != nil {
		return err
	}
	defer s.gate.Release(1)
	return call()
}

func (s *sweeper) sweep() {
	if !s.harmless() {
		return
	}
	ctx, cancel := context.WithTimeout(context.Background(), sweepPause)
	defer cancel()
	if s.gate.Acquire(ctx, math.MaxInt32) == nil {
		defer s.gate.Release(math.MaxInt32)
		s.stop()
	}
}
