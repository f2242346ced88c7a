// Package scenario holds what a user's test says about the world that a program runs in.
package scenario

import "github.com/corbel-iac/corbel/internal/diag"

// Scenario is the sum of a test's options.
type Scenario struct {
	Workspace string
	// Vars holds the Go values of settings and variables.
	Vars         map[string]any
	Given        []Given
	Placeholders bool
}

// Given is attributes that only a provider or another stack would know.
type Given struct {
	Address string
	Value   any
	Pos     diag.Pos
}

// Option is the underlying type of synthtest.Option.
type Option struct{ set func(*Scenario) }

// Set makes an option.
func Set(set func(*Scenario)) Option { return Option{set} }

// Of sums options up. A zero one does nothing.
func Of[O ~struct{ set func(*Scenario) }](options []O) Scenario {
	s := Scenario{Vars: map[string]any{}}
	for _, option := range options {
		if set := Option(option).set; set != nil {
			set(&s)
		}
	}
	return s
}
