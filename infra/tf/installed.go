package tf

import "github.com/corbel-iac/corbel/internal/frontend/hcl"

// installed finds the remote modules that init has fetched into a working directory.
func installed(string) hcl.Resolver { return nil }
