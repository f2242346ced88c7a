package lab

import (
	"context"
	"fmt"
	"math/rand/v2"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strconv"
	"time"
)

const (
	loopback = "127.0.0.1"
	// startTimeout only ends a hang: a busy machine must not reach it.
	startTimeout = 5 * time.Minute
)

// startBound starts a process that cannot outlive this one. The channel gets the result of Wait.
func startBound(cmd *exec.Cmd) (<-chan error, error) {
	dieWithParent(cmd)
	started, done := make(chan error), make(chan error, 1)
	go func() {
		// Linux sends the signal when the starting thread ends, so hold on to it.
		runtime.LockOSThread()
		defer runtime.UnlockOSThread()
		err := cmd.Start()
		started <- err
		if err == nil {
			done <- cmd.Wait()
			close(done)
		}
	}()
	return done, <-started
}

// command prepares a program to run in dir, which is also its home.
func command(dir, path string, args ...string) *exec.Cmd {
	cmd := exec.Command(path, args...)
	cmd.Dir, cmd.Env = dir, append(bareEnviron(dir), "TMPDIR="+dir)
	return cmd
}

func run(cmd *exec.Cmd) error {
	if out, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("%s: %w\n%s", cmd, err, out)
	}
	return nil
}

// serve starts a server, waits until ready succeeds, and ends it with the signal stop on cleanup.
func serve(t T, cmd *exec.Cmd, stop os.Signal, ready func() error) {
	t.Helper()
	name := filepath.Base(cmd.Path)
	log, err := os.Create(filepath.Join(cmd.Dir, name+".log"))
	check(t, err)
	defer log.Close()
	cmd.Stdout, cmd.Stderr = log, log
	done, err := startBound(cmd)
	check(t, err)
	t.Cleanup(func() {
		_ = cmd.Process.Signal(stop)
		<-done
	})
	deadline := time.After(startTimeout)
	for err := ready(); err != nil; err = ready() {
		select {
		case exit := <-done:
			t.Fatalf("lab: %s ended while starting: %v\n%s", name, exit, tail(log.Name()))
		case <-deadline:
			t.Fatalf("lab: %s is not ready: %v\n%s", name, err, tail(log.Name()))
		case <-time.After(200 * time.Millisecond):
		}
	}
}

func tail(path string) []byte {
	text, _ := os.ReadFile(path)
	return text[max(0, len(text)-4000):]
}

// freePort picks below the range that the kernel gives to outgoing connections,
// one of which could otherwise take the port before a slow server binds it.
func freePort(t T) int {
	t.Helper()
	var err error
	for range 100 {
		port := 10000 + rand.IntN(22000) //nolint:gosec // Not a secret.
		var listener net.Listener
		if listener, err = net.Listen("tcp", address(port)); err == nil {
			check(t, listener.Close())
			return port
		}
	}
	t.Fatalf("lab: no free port: %v", err)
	return 0
}

func address(port int) string { return net.JoinHostPort(loopback, strconv.Itoa(port)) }

// probe succeeds if a GET that carries the lab's token is answered with 200.
func probe(transport *http.Transport, url string) error {
	defer transport.CloseIdleConnections()
	ctx, cancel := context.WithTimeout(context.Background(), 30*time.Second)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, url, nil)
	if err != nil {
		return err
	}
	request.Header.Set("Authorization", "Bearer "+Secret)
	response, err := transport.RoundTrip(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return fmt.Errorf("GET %s: %s", url, response.Status)
	}
	return nil
}

func answers(url string) func() error {
	return func() error { return probe(&http.Transport{}, url) }
}
