// Package marks names the marks that values carry through evaluation.
package marks

// Mark is the type of every mark that Corbel puts on a value.
type Mark string

// Sensitive marks a value that must not be shown.
const Sensitive Mark = "sensitive"
