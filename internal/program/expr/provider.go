package expr

import (
	"strings"

	"github.com/corbel-iac/corbel/internal/addrs"
	"github.com/corbel-iac/corbel/internal/diag"
)

// Definer is the provider of a function. Linking adds it to the program's requirements, if it is not among them.
type Definer struct {
	addrs.Source
	// Constraint is that of the bindings which make the call.
	Constraint string
}

// ProviderCall applies a function that a provider defines.
func ProviderCall(source addrs.Source, function string, args []Expr, pos diag.Pos) *Call {
	return &Call{Name: "provider::" + source.Type + "::" + function, Args: args, Pos: pos, Provider: &Definer{Source: source}}
}

// ProviderFunction is the name by which Provider knows the function.
func (c *Call) ProviderFunction() string { return c.Name[strings.LastIndex(c.Name, ":")+1:] }
