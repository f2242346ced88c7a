package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"
)

// memory is in megabytes, and zero on a system without /proc.
type memory struct {
	// engine is the peak resident memory of the engine's own process.
	engine float64
	// private is the peak of what the engine and its providers hold together, without the pages of their binaries.
	private float64
}

// watchMemory polls until peak is called. The high-water mark that wait returns would be that of the largest process.
func watchMemory(pid int) (peak func() memory) {
	stop, result, proc := make(chan struct{}), make(chan memory), fmt.Sprint("/proc/", pid)
	go func() {
		ticker := time.NewTicker(40 * time.Millisecond)
		defer ticker.Stop()
		for most := (memory{}); ; {
			select {
			case <-stop:
				result <- most
				return
			case <-ticker.C:
				most = memory{max(most.engine, megabytes(proc, "VmHWM:")), max(most.private, privateMemory(proc))}
			}
		}
	}()
	return func() memory {
		close(stop)
		return <-result
	}
}

// privateMemory is that of a process and its children.
func privateMemory(proc string) float64 {
	total := megabytes(proc, "RssAnon:")
	lists, _ := filepath.Glob(proc + "/task/*/children")
	for _, list := range lists {
		children, _ := os.ReadFile(list)
		for child := range strings.FieldsSeq(string(children)) {
			total += megabytes("/proc/"+child, "RssAnon:")
		}
	}
	return total
}

// megabytes is zero for a process that has ended.
func megabytes(proc, field string) (amount float64) {
	status, _ := os.ReadFile(proc + "/status")
	if _, rest, ok := strings.Cut(string(status), field); ok {
		_, _ = fmt.Sscan(rest, &amount)
	}
	return amount * 1024 / 1e6
}
