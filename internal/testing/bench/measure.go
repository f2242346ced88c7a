package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/corbel-iac/corbel/internal/testing/lab"
)

// sample is the cost of one command.
type sample struct {
	seconds float64
	// cpuSeconds includes the providers.
	cpuSeconds float64
	memory
	// requests is how many the cloud got.
	requests int
	// stateMB is the size of the state file that the command left.
	stateMB float64
}

// perform fails unless the command proves that it did its work.
func (p place) perform(t lab.T, s scenario, step step) sample {
	line := p.line(step.command, s.parallelism)
	got, output := p.run(t, line...)
	if proof := strings.ReplaceAll(step.proof, "SIZE", strconv.Itoa(s.Size)); !regexp.MustCompile(proof).Match(output) {
		t.Fatalf("bench: %v printed nothing like %q:\n%s", line, proof, ending(output))
	}
	if info, err := os.Stat(filepath.Join(p.dir, "terraform.tfstate")); err == nil {
		got.stateMB = float64(info.Size()) / 1e6
	}
	return got
}

// run sends the output to a file, so that reading it takes no time from the command.
func (p place) run(t lab.T, line ...string) (sample, []byte) {
	file, err := os.Create(filepath.Join(p.dir, "output.txt"))
	check(t, err)
	defer file.Close()
	cmd := exec.Command(line[0], line[1:]...)
	cmd.Dir, cmd.Env, cmd.Stdout, cmd.Stderr = p.dir, p.env, file, file

	start := time.Now()
	check(t, cmd.Start())
	peak := watchMemory(cmd.Process.Pid)
	failure := cmd.Wait()
	got := sample{seconds: time.Since(start).Seconds(), memory: peak()}

	output, err := os.ReadFile(file.Name())
	check(t, err)
	if failure != nil {
		t.Fatalf("bench: %v: %v\n%s", line, failure, ending(output))
	}
	got.cpuSeconds = (cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()).Seconds()
	return got, output
}

func ending(output []byte) []byte { return output[max(0, len(output)-2000):] }
