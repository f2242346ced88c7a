// Package lang is the machinery behind package infra: it turns Go values into
// expressions and back, and collects a program's declarations.
package lang

import (
	"errors"
	"fmt"
	"io"

	"github.com/corbel-iac/corbel/internal/expr"
)

// Value is whatever can stand in an expression.
type Value interface{ value() }

// Resource is a struct that embeds ResourceMark.
type Resource interface {
	Value
	resource()
}

// DataSource is a struct that embeds DataSourceMark.
type DataSource interface {
	Value
	dataSource()
}

// Provider is a struct that embeds ProviderMark.
type Provider interface{ provider() }

// Held is the content of an Output, a List, a Map or an Any. Bindings
// instantiate those thousands of times, so each method here costs compile time.
type Held struct{ e expr.Expr }

func (Held) value() {}

// printed is what fmt makes of a value. Text that holds it is refused.
const printed = "<infra.Output: use infra.Format>"

// Format prints a placeholder, since the value is not known while the program runs.
func (Held) Format(w fmt.State, _ rune) { _, _ = io.WriteString(w, printed) }

// MarshalText fails, since the value is not known while the program runs.
func (Held) MarshalText() ([]byte, error) {
	return nil, errors.New("an Output has no value while the program runs: use infra.JSONEncode or infra.Format")
}

// The marks tell the roles of structs apart, and remember where a handle came from.
type (
	ObjectMark     struct{ origin *origin }
	ResourceMark   struct{ origin *origin }
	DataSourceMark struct{ origin *origin }
	ProviderMark   struct{ origin *origin }
)

func (ObjectMark) value()          {}
func (ResourceMark) value()        {}
func (ResourceMark) resource()     {}
func (DataSourceMark) value()      {}
func (DataSourceMark) dataSource() {}
func (ProviderMark) provider()     {}
