//go:build acceptance

package main

import (
	"os/exec"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/corbel-iac/corbel/internal/testing/lab"
)

// BenchmarkAllOfAWS generates the bindings with an empty cache, and compiles them in
// a new directory, for which Go has nothing cached but the package infra and its imports.
func BenchmarkAllOfAWS(b *testing.B) {
	corbel := lab.Build(b, "./cmd/corbel")
	for b.Loop() {
		sh := offline(b).with("CORBEL_CACHE_DIR=" + b.TempDir())
		sh.run(corbel, "new", ".")
		sh.run("go", "build", corbelModule+"/infra")
		measure(b, sh, "gen", corbel, "gen", "hashicorp/aws", "--out", "aws")
		measure(b, sh, "compile", "go", "build", "./aws")
	}
	b.ReportMetric(0, "ns/op")
}

// measure reports the time of a command and its children, and the memory of the largest.
func measure(b *testing.B, sh shell, step, program string, args ...string) {
	cmd := exec.CommandContext(b.Context(), program, args...)
	cmd.Dir, cmd.Env = sh.dir, sh.env
	start := time.Now()
	output, err := cmd.CombinedOutput()
	require.NoError(b, err, "%s", output)
	b.ReportMetric(time.Since(start).Seconds(), step+"-s")
	b.ReportMetric((cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()).Seconds(), step+"-cpu-s")
	b.ReportMetric(float64(cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss)*1024/1e6, step+"-peak-MB")
}
