package bundle_test

import (
	pizza "github.com/corbel-iac/corbel/examples/pizza/provider"
	"github.com/corbel-iac/corbel/runtime/bundle"
)

// The call belongs in an init function of any package that the program imports.
func ExampleRegister() {
	bundle.Register("example.com/shop/takeaway", "1.0.0", pizza.New)
}
