package infra

import (
	"reflect"
	"slices"

	"github.com/corbel-iac/corbel/internal/encryption"
	"github.com/corbel-iac/corbel/internal/frontend/golang/govalue"
	"github.com/corbel-iac/corbel/internal/program"
)

// ExportAll declares an output for each field of a struct that embeds [Object], for [ReadStack] to read.
// Each field must be set, unless it is tagged `corbel:",optional"`. One that holds a secret is tagged `corbel:",sensitive"`.
func ExportAll[V Value](s *Scope, outputs V) { s.open().ExportAll(outputs, reflect.TypeFor[V]()) }

// ReadStack returns the outputs of another stack as the struct that it gave to [ExportAll].
// It is [RemoteState] and [StackOutput] in one, but reads the workspace that this run is in.
// To use an output that the stack lacks is an error, unless its field is tagged `corbel:",optional"`.
func ReadStack[V Value](s *Scope, name string, backend Backend, options ...StackOption) V {
	if !slices.ContainsFunc(options, func(o StackOption) bool { return o.keys == nil }) {
		options = append(slices.Clip(options), InWorkspace(s.Workspace()))
	}
	return from[V](s.open().StackOutputs(govalue.Of(RemoteState(s, name, backend, options...).outputs), reflect.TypeFor[V]()))
}

// Stack is the outputs of another program, which [StackOutput] reads.
type Stack struct{ outputs Any }

// StackOption fits [ReadStack] and [RemoteState].
type StackOption struct {
	workspace string
	// keys is nil unless the option is DecryptWith. As a pointer, it leaves options comparable.
	keys *[]encryption.Key
}

// InWorkspace names the workspace to read. Without it, [ReadStack] reads this run's, and [RemoteState] the default one.
func InWorkspace(name string) StackOption { return StackOption{workspace: name} }

// RemoteState declares the data source terraform_remote_state.NAME, which reads another stack's state.
func RemoteState(s *Scope, name string, backend Backend, options ...StackOption) Stack {
	remote := program.RemoteState{Backend: backend}
	for _, option := range options {
		if option.keys != nil {
			remote.Keys = s.open().DeclareKeys(*option.keys)
		} else {
			remote.Workspace = option.workspace
		}
	}
	return Stack{from[Any](s.open().RemoteState(name, remote))}
}

// StackOutput returns an output of another stack, typed as by [As]. One that is sensitive there is sensitive here.
// OpenTofu cannot tell which are, so the export needs each wrapped in [Sensitive] or [Nonsensitive].
func StackOutput[V Value](stack Stack, name string) V { return As[V](stack.outputs.Get(name)) }
