package plan

import (
	"github.com/zclconf/go-cty/cty"

	"github.com/corbel-iac/corbel/internal/addrs"
)

// Consequence is what some changes mean for other objects. It is stored with the first of those
// changes to take effect, so that a later run knows of it however this one ends.
type Consequence struct {
	Causes  []Cause
	Objects []addrs.Object
	// Lapses names the provider settings that came from the causes. Without any, the objects have to be replaced.
	Lapses []string
}

// Cause is the replacement of an instance, or an update that changes what lies at Path.
type Cause struct {
	Addr addrs.Instance
	Path cty.Path
}
