// Package bundle compiles a provider into a Corbel program, so that there is
// nothing to publish or install. The provider still runs as a process of its
// own: Corbel starts the program again, and that copy becomes the provider.
package bundle

import (
	"context"

	"github.com/corbel-iac/corbel/internal/addrs"
	"github.com/corbel-iac/corbel/internal/provider/bundled"
	"github.com/hashicorp/terraform-plugin-framework/provider"
	"github.com/hashicorp/terraform-plugin-framework/providerserver"
)

// Register makes a terraform-plugin-framework provider available under a source
// such as "example.com/shop/pizza" and a version such as "1.0.0". The source is
// recorded in state, so it should never change.
//
// Call it from an init function. In the provider's own process Register does not
// return: main, tests and later init functions never run there. The package's
// variables and its imports are ready by then, but if it has several init
// functions, Register belongs in the last.
//
// An invalid source or version, a source that is taken, or a call from main or
// from a test ends the program with a message that names the line.
func Register(source, version string, factory func() provider.Provider) {
	bundled.Register(source, version, func(source addrs.Source) error {
		return providerserver.Serve(context.Background(), factory, providerserver.ServeOpts{Address: source.String()})
	})
}
