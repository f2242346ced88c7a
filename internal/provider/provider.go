// Package provider is the Go interface of one provider process, free of protobuf.
//
// Values that cross it carry no marks and conform to the type of their schema.
// In requests cty.NilVal stands for null. In responses without errors, states
// are never cty.NilVal; an identity is cty.NilVal when there is none.
//
// Diagnostics have their Attribute filled in; Pos and Address are the caller's.
package provider

import (
	"context"

	"github.com/zclconf/go-cty/cty"

	"github.com/corbel-iac/corbel/internal/diag"
)

// Provider serves one provider configuration. It is safe for concurrent use.
// Schema, the Validate methods and the upgrades work before Configure.
type Provider interface {
	// Schema costs nothing: it was loaded when the provider started.
	Schema() *Schema

	ValidateProvider(ctx context.Context, config cty.Value) diag.List
	ValidateResource(ctx context.Context, typeName string, config cty.Value) diag.List
	ValidateDataSource(ctx context.Context, typeName string, config cty.Value) diag.List
	// Configure is called at most once.
	Configure(ctx context.Context, config cty.Value) diag.List

	// UpgradeState decodes a stored state, of any version, with today's schema.
	UpgradeState(ctx context.Context, request UpgradeRequest) (cty.Value, diag.List)
	// UpgradeIdentity does the same for a stored identity.
	UpgradeIdentity(ctx context.Context, request UpgradeRequest) (cty.Value, diag.List)
	// Read refreshes an object. A null state without errors means that it is gone.
	Read(ctx context.Context, typeName string, current Object) (Object, diag.List)
	Plan(ctx context.Context, request PlanRequest) (PlanResponse, diag.List)
	// Apply runs to its end even if ctx is cancelled, because its response may
	// be the only record of a new object. Stop is the way to cut it short.
	// The response counts even when there are errors.
	Apply(ctx context.Context, request ApplyRequest) (ApplyResponse, diag.List)
	Import(ctx context.Context, request ImportRequest) ([]Imported, diag.List)
	// Move converts an object of another type. It needs Capabilities.MoveState.
	Move(ctx context.Context, request MoveRequest) (Object, diag.List)
	ReadDataSource(ctx context.Context, typeName string, config cty.Value) (cty.Value, diag.List)
	// List passes existing objects to each, one at a time, until it returns false or there is an error.
	// A list can leave objects out, so absence from it proves nothing.
	List(ctx context.Context, request ListRequest, each func(Listed) bool) diag.List
	// CallFunction takes arguments that fit the function's parameters, and works before Configure.
	// The error is a FunctionError if the function refused them.
	CallFunction(ctx context.Context, name string, arguments []cty.Value) (cty.Value, error)

	// Stop asks the provider to cut short the calls that are running.
	Stop(ctx context.Context) error
	// Close ends the process and waits for it. It may be called again, and
	// while calls are running, which then fail.
	Close() error
}

// MetaReceiver is a Provider whose Schema has a Meta.
type MetaReceiver interface {
	// WithMeta returns a view of the same process that sends a value along with each read, plan and apply.
	WithMeta(meta cty.Value) (Provider, error)
}

// Object is what a provider knows about one remote object.
type Object struct {
	State    cty.Value
	Identity cty.Value
	// Private is opaque, and can hold secrets.
	Private []byte
}

// UpgradeRequest is a stored state or identity. Keys that today's schema lacks
// are dropped from a state of today's version before the provider sees it.
type UpgradeRequest struct {
	TypeName string
	// Version is the schema version that the value was stored with.
	Version int64
	JSON    []byte
	// Flatmap replaces JSON in very old states.
	Flatmap map[string]string
}

// PlanRequest asks what a change would lead to. A null prior state plans a
// create, and a null Proposed and Config a delete.
type PlanRequest struct {
	TypeName string
	Prior    Object
	Proposed cty.Value
	Config   cty.Value
	// MayDefer lets the provider answer that it cannot plan the object yet.
	MayDefer bool
}

// PlanResponse is the provider's plan, unchecked.
type PlanResponse struct {
	Planned Object
	// Deferred tells that something which the object needs does not exist yet. The rest then means nothing.
	Deferred bool
	// RequiresReplace lists candidates, whether or not they change.
	RequiresReplace []cty.Path
	// LegacyTypeSystem asks for tolerance towards plans that break the rules.
	LegacyTypeSystem bool
}

// ApplyRequest creates if Prior is null, deletes if the planned state is null,
// and otherwise updates.
type ApplyRequest struct {
	TypeName string
	Prior    cty.Value
	Planned  Object
	Config   cty.Value
}

// ApplyResponse is the result of a change, unchecked. After a crash its state is null.
type ApplyResponse struct {
	New Object
	// Lost says that no usable reply came, so the change may or may not have been made.
	Lost bool
	// LegacyTypeSystem asks for tolerance towards results that differ from the plan.
	LegacyTypeSystem bool
}

// ImportRequest names an existing object by ID or, if it is set, by Identity.
type ImportRequest struct {
	TypeName string
	ID       string
	Identity cty.Value
}

// Imported is a stub of an object, to be completed by Read.
type Imported struct {
	TypeName string
	Object   Object
}

// MoveRequest hands a stored object to the provider of TargetTypeName.
type MoveRequest struct {
	// SourceProvider is spelled HOST/NAMESPACE/TYPE.
	SourceProvider        string
	Source                UpgradeRequest
	SourcePrivate         []byte
	SourceIdentity        []byte
	SourceIdentityVersion int64
	TargetTypeName        string
}
