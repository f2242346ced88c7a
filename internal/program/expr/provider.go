package expr

import (
	"strings"

	"github.com/corbel-iac/corbel/internal/addrs"
	"github.com/corbel-iac/corbel/internal/diag"
)

// ProviderCall applies a function that a provider defines. The provider must be among the program's requirements.
func ProviderCall(source addrs.Source, function string, args []Expr, pos diag.Pos) *Call {
	return &Call{Name: "provider::" + source.Type + "::" + function, Args: args, Pos: pos, Provider: &source}
}

// ProviderFunction is the name by which Provider knows the function.
func (c *Call) ProviderFunction() string { return c.Name[strings.LastIndex(c.Name, ":")+1:] }
