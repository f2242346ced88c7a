package plugin

import (
	"io"
	"regexp"
	"sync"
)

// handshakeLine is not anchored, since what was printed before it need not end its line.
var handshakeLine = regexp.MustCompile(`1\|\d+\|(unix|tcp)\|.*`)

// handshakeFilter stands between a child's standard output and go-plugin,
// which takes the first line for the handshake. It reads as that line alone.
type handshakeFilter struct {
	lineWriter
	rest   io.Writer
	chatty bool
	// refused says that something else came in place of the handshake.
	refused bool

	once    sync.Once
	settled chan struct{}
	// found is the handshake, or empty if none came. It is set before settled closes.
	found  string
	offset int
}

func newHandshakeFilter(rest io.Writer, chatty bool) *handshakeFilter {
	f := &handshakeFilter{rest: rest, chatty: chatty, settled: make(chan struct{})}
	f.each = f.inspect
	return f
}

func (f *handshakeFilter) inspect(line []byte) {
	if found := handshakeLine.Find(line); found != nil {
		f.settle(string(found) + "\n")
		return
	}
	_, _ = io.WriteString(f.rest, string(line)+"\n")
	if !f.chatty {
		f.refused = true
		f.settle("")
	}
}

func (f *handshakeFilter) settle(line string) {
	f.once.Do(func() {
		f.found = line
		close(f.settled)
	})
}

// finish is called when the child's output has ended.
func (f *handshakeFilter) finish() {
	f.flush()
	f.settle("")
}

func (f *handshakeFilter) Read(buffer []byte) (int, error) {
	<-f.settled
	if f.offset == len(f.found) {
		return 0, io.EOF
	}
	n := copy(buffer, f.found[f.offset:])
	f.offset += n
	return n, nil
}
