// Package infra is Corbel's language. A program is a function that takes a
// [Scope] and declares resources in it with [Add]. Add returns a handle whose
// fields refer to the resource's attributes, and using one in another resource
// makes that resource depend on the first.
//
// Values are expressions, never callbacks that run later. A function passed to
// [ForEach] or [Transform] runs once, on a symbolic element. What is already
// known while the program runs is best worked out in plain Go.
//
// No function here returns an error or panics on bad input. Mistakes are
// collected, and reported together, each with its file and line.
//
// A function that has the name of one of Terraform's does what that one does,
// but for [Index], [Lookup] and [ToMap]. Terraform's index is [IndexOf], and its lookup is [LookupOr].
package infra
