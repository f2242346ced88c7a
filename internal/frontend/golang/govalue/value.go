// Package govalue turns Go values into expressions, and expressions into the structs of bindings.
// It knows nothing of programs or their declarations.
package govalue

import (
	"errors"
	"fmt"
	"io"

	"github.com/corbel-iac/corbel/internal/program/expr"
)

// Value is whatever can stand in an expression, except the structs of the bindings.
type Value interface{ value() }

// Resource is a struct that embeds ResourceMark.
type Resource interface{ resource() }

// DataSource is a struct that embeds DataSourceMark.
type DataSource interface{ dataSource() }

// Ephemeral is a struct that embeds EphemeralMark.
type Ephemeral interface{ ephemeral() }

// Provider is a struct that embeds ProviderMark.
type Provider interface{ provider() }

// Held is the content of an Output, a Map or an Any.
type Held struct {
	unprintable
	e expr.Expr
}

func (Held) value() {}

// ListMark makes a List a Value. The compiler makes two functions for each
// method of each type, promoted ones too, and large bindings have thousands of
// List types. So it promotes no other methods: fmt and encoding/json find
// them through the field.
type ListMark struct{ Guard unprintable }

func (ListMark) value() {}

// listContent is laid out as what a List points to, whatever its element type.
type listContent struct {
	Held
	_ *struct{}
}

// unprintable notices attempts to make text of a value.
type unprintable struct{}

// printed is what fmt makes of a value. Text that holds its digits is refused:
// they outlast the changes of case and the escaping that names often go through.
const (
	printedDigits = "4186073592841650737"
	printed       = "<infra.Output " + printedDigits + ": use infra.Format>"
)

// Format prints a placeholder, since the value is not known while the program runs.
func (unprintable) Format(w fmt.State, _ rune) {
	notePrinting()
	_, _ = io.WriteString(w, printed)
}

// MarshalText fails, since the value is not known while the program runs.
func (unprintable) MarshalText() ([]byte, error) {
	notePrinting()
	return nil, errors.New("an Output has no value while the program runs: use infra.JSONEncode or infra.Format")
}

// The marks tell the roles of structs apart, and remember where a handle came from.
// Those of the bindings have as few methods as can be, for the reason given at ListMark.
//
//nolint:unused // Reflection reads and sets origin.
type (
	NestedMark     struct{ origin *Origin }
	ObjectMark     struct{ origin *Origin }
	ResourceMark   struct{ origin *Origin }
	DataSourceMark struct{ origin *Origin }
	EphemeralMark  struct{ origin *Origin }
	ProviderMark   struct{ origin *Origin }
)

func (ObjectMark) value()          {}
func (ResourceMark) resource()     {}
func (DataSourceMark) dataSource() {}
func (EphemeralMark) ephemeral()   {}
func (ProviderMark) provider()     {}
