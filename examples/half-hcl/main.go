// Half-hcl is a stack on its way from HCL to Go. Two resources have moved
// here, the rest is still in main.tf, and each side refers to the other.
//
//	cd examples/half-hcl && go run . apply
package main

import (
	"github.com/corbel-iac/corbel/infra"
	"github.com/corbel-iac/corbel/infra/tf"
	"github.com/corbel-iac/corbel/providers/local"
	"github.com/corbel-iac/corbel/providers/random"
	"github.com/corbel-iac/corbel/runtime/cli"
)

func main() { cli.Main(Program) }

// Program declares what has moved, beside what has not.
func Program(s *infra.Scope) {
	tf.Include(s, ".")

	// The HCL reads this as random_password.token.result.
	infra.Add(s, "token", random.Password{Length: infra.Num(24)})

	// Go reads a resource and a local of the HCL.
	release := infra.Forward[random.Pet](s, "release")
	files := tf.Ref[infra.List[infra.String]](s, "local.files")
	infra.Add(s, "notes", local.File{
		Filename: infra.Str("out/RELEASE"),
		Content:  infra.Format("Release %s\n%s\n", release.ID, infra.Join("\n", files)),
	})
}
