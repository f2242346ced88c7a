// Package none forgets to register a provider.
package none
