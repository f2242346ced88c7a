// Package differential holds tests only. They drive whole lifecycles through the
// public API against the recording provider: known hard cases, and random
// sequences of programs that OpenTofu runs too.
//
// To run more sequences than CI does, or one again:
//
//	scripts/acceptance -timeout 0 -run Differential ./internal/testing/differential -sequences 1000
//	scripts/acceptance -run Differential ./internal/testing/differential -first 417 -sequences 1
package differential
