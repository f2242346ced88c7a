// Package several registers a provider of its own, and imports another.
package several

import (
	"fmt"

	"github.com/corbel-iac/corbel/internal/testing/recorder"
	"github.com/corbel-iac/corbel/runtime/bundle"
)

func init() {
	fmt.Print("noise before the handshake")
	bundle.Register("example.com/shop/files", "0.2.0", recorder.New)
}
