package plan

import (
	"github.com/zclconf/go-cty/cty"

	"github.com/corbel-iac/corbel/internal/addrs"
	"github.com/corbel-iac/corbel/internal/provider/schema"
)

// Action is what happens to an object or an output.
type Action uint8

// The actions.
const (
	NoOp Action = iota
	Create
	// Read is a data source that is read at apply.
	Read
	Update
	Delete
	DeleteThenCreate
	CreateThenDelete
	// Forget drops the object from state and leaves it in place.
	Forget
	// CreateThenForget replaces an object that another tool's state says never to delete.
	CreateThenForget
)

var actionNames = [...]string{
	"no-op", "create", "read", "update", "delete", "delete-then-create", "create-then-delete", "forget", "create-then-forget",
}

func (a Action) String() string { return actionNames[a] }

// Replaces reports whether the action puts a new object in the place of an old one.
func (a Action) Replaces() bool {
	return a == DeleteThenCreate || a == CreateThenDelete || a == CreateThenForget
}

// Deletes reports whether the action destroys an object.
func (a Action) Deletes() bool { return a == Delete || a == DeleteThenCreate || a == CreateThenDelete }

// Writes reports whether the action creates or updates an object.
func (a Action) Writes() bool { return a == Create || a == Update || a.Replaces() }

// Reason explains an action, spelled as Terraform's action_reason. It is empty when the action needs none.
type Reason string

// The reasons.
const (
	ReplaceBecauseTainted      Reason = "replace_because_tainted"
	ReplaceBecauseCannotUpdate Reason = "replace_because_cannot_update"
	ReplaceByRequest           Reason = "replace_by_request"
	ReplaceByTriggers          Reason = "replace_by_triggers"

	DeleteBecauseNoResourceConfig Reason = "delete_because_no_resource_config"
	DeleteBecauseWrongRepetition  Reason = "delete_because_wrong_repetition"
	DeleteBecauseCountIndex       Reason = "delete_because_count_index"
	DeleteBecauseEachKey          Reason = "delete_because_each_key"
	DeleteBecauseDisabled         Reason = "delete_because_enabled_false"
	DeleteBecauseNoModule         Reason = "delete_because_no_module"
	DeleteBecauseNoMoveTarget     Reason = "delete_because_no_move_target"

	ReadBecauseConfigUnknown     Reason = "read_because_config_unknown"
	ReadBecauseDependencyPending Reason = "read_because_dependency_pending"
)

// Change is what happens to one object.
type Change struct {
	Addr addrs.Object
	// MovedFrom is the address in the stored state if that differs, and otherwise the zero value.
	MovedFrom addrs.Instance
	// Provider's source has its host.
	Provider addrs.ProviderConfig
	Schema   *schema.Resource
	Action   Action
	Reason   Reason
	// Before is the refreshed value and After the planned one, with unknowns. An absent object is a typed null.
	Before, After cty.Value
	// BeforeIdentity and AfterIdentity are cty.NilVal when the object has none.
	BeforeIdentity, AfterIdentity cty.Value
	// ReplacePaths are the attributes that force a replacement.
	ReplacePaths []cty.Path
	// Import is set when the object is adopted. Before is then what was found.
	Import *Import
	// Private is the provider's own note on a planned delete. It can hold secrets.
	Private []byte
	// Validated tells that the provider has accepted the configuration with every value known.
	Validated bool
	// DeleteWaits leaves the delete to a later round, because deferred objects still need this one.
	DeleteWaits bool
	// Held keeps the change from starting: it is an interrupted create, or depends on one.
	Held bool
	// Owed tells that an earlier round or run called for the replacement.
	Owed bool
	// Resembles is an object that the plan deletes at another address, and that may be the same remote one as the new object.
	// ResemblesDropped tells that a move could stand in for both changes.
	Resembles        addrs.Instance
	ResemblesDropped bool
	Why              Why
}

// Import says how an adopted object was named: by ID, or else by Identity.
type Import struct {
	// ID is "(sensitive value)" when the program marked it so.
	ID       string
	Identity cty.Value
}

// Moved reports whether the object had another address.
func (c *Change) Moved() bool { return c.MovedFrom != addrs.Instance{} }

// Visible reports whether the change is worth showing: it acts, moves or imports.
func (c *Change) Visible() bool { return c.Action != NoOp || c.Moved() || c.Import != nil }
