// Included is the Corbel program that runs the benchmark's HCL.
package main

import (
	"github.com/corbel-iac/corbel/infra"
	"github.com/corbel-iac/corbel/infra/tf"
	"github.com/corbel-iac/corbel/runtime/cli"
)

func main() {
	cli.Main(func(s *infra.Scope) { tf.Include(s, ".") })
}
