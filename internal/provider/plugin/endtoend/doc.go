// Package endtoend tests, through the engine, that a provider's failures stay in its own process.
package endtoend
