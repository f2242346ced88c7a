// Package bundle compiles a provider into a Corbel program.
package bundle

import "github.com/hashicorp/terraform-plugin-framework/provider"

// Register makes a provider available under a source and a version. Call it from an init function.
func Register(source, version string, factory func() provider.Provider) {}
