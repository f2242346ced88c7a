package style

import (
	"bytes"
	"runtime"
	"slices"
	"sync"
)

// share is how many items one goroutine prints at a time.
const share = 250

// PrintEach prints items in their order, on all cores if there are many. print must be safe for concurrent use.
func PrintEach[T any](w *Writer, items []T, print func(*Writer, T)) {
	texts := make([]bytes.Buffer, runtime.GOMAXPROCS(0))
	for ; len(items) > share; items = items[min(len(items), share*len(texts)):] {
		var printing sync.WaitGroup
		for i, part := range slices.Collect(slices.Chunk(items[:min(len(items), share*len(texts))], share)) {
			printing.Go(func() {
				own := NewWriter(&texts[i], w.Palette)
				for _, item := range part {
					print(own, item)
				}
				_ = own.Flush() // A buffer takes everything.
			})
		}
		printing.Wait()
		for i := range texts {
			_, _ = texts[i].WriteTo(w)
		}
	}
	for _, item := range items {
		print(w, item)
	}
}
