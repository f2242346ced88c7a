// Package prover is what corbel convert builds into a converted program, to compare it
// with the configuration that it came from. Programs have no use for it.
package prover

import (
	"fmt"
	"os"

	"github.com/corbel-iac/corbel/cmd/corbel/internal/convert/proof"
	"github.com/corbel-iac/corbel/infra"
)

// Main answers the request on standard input, and ends the process.
func Main(program func(*infra.Scope)) {
	if err := proof.Serve(program, os.Stdin); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	os.Exit(0)
}
