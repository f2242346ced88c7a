package provider

import "github.com/zclconf/go-cty/cty"

// ListRequest asks for the existing objects of a type that is in Schema.Lists.
type ListRequest struct {
	TypeName string
	// Config follows the list's schema. cty.NilVal leaves every argument out.
	Config cty.Value
	// WithState asks for each object's attributes, and not only for its identity.
	WithState bool
	// Limit is the most objects to return.
	Limit int
}

// Listed is an object in a list. It has no private data, and lacks the arguments that only a state holds.
type Listed struct {
	// Name is for people, and need not be unique.
	Name     string
	Identity cty.Value
	// State is null unless it was asked for, and can be null even then.
	State cty.Value
}
