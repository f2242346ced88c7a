package plan

import (
	"encoding/json"
	"time"
)

// document and the types below it are version 2 of the saved plan. They change only with formatVersion.
// Version 1 is the same without some optional members.
type document struct {
	Mode          uint8                  `json:"mode"`
	Created       time.Time              `json:"created"`
	Program       string                 `json:"program"`
	Workspace     string                 `json:"workspace"`
	Packages      map[string]string      `json:"packages"`
	StateDigest   string                 `json:"state_digest,omitempty"`
	Caution       string                 `json:"caution,omitempty"`
	Targets       []string               `json:"targets,omitempty"`
	Excludes      []string               `json:"excludes,omitempty"`
	Variables     map[string]*savedValue `json:"variables,omitempty"`
	FromArguments []string               `json:"from_arguments,omitempty"`

	// Types holds each of cty's types once. Values and attributes name them by their place.
	Types          []json.RawMessage `json:"types"`
	Schemas        []savedSchema     `json:"schemas,omitempty"`
	PriorProviders []savedSettings   `json:"prior_providers,omitempty"`
	// State is a state file.
	State []byte `json:"state"`

	Links      []savedLink     `json:"links,omitempty"`
	Changes    []savedChange   `json:"changes,omitempty"`
	Drift      []savedChange   `json:"drift,omitempty"`
	Unread     int             `json:"unread,omitempty"`
	Outputs    []savedOutput   `json:"outputs,omitempty"`
	Deferred   []savedDeferred `json:"deferred,omitempty"`
	Checks     []savedCheck    `json:"checks,omitempty"`
	Assertions []Assertion     `json:"assertions,omitempty"`
	savedOwed
}

// savedValue is nil for cty.NilVal. It is in msgpack, which unlike JSON has unknowns.
type savedValue struct {
	Type      int         `json:"type"`
	Msgpack   []byte      `json:"msgpack"`
	Sensitive []savedPath `json:"sensitive,omitempty"`
	Echoes    []savedPath `json:"echoes,omitempty"`
}

type savedPath []savedStep

// savedStep is an attribute's name, unless it has a key.
type savedStep struct {
	Name string      `json:"name,omitempty"`
	Key  *savedValue `json:"key,omitempty"`
}

type savedProvider struct {
	Source string `json:"source"`
	Alias  string `json:"alias,omitempty"`
	Module string `json:"module,omitempty"`
}

type savedSettings struct {
	Provider savedProvider `json:"provider"`
	Settings *savedValue   `json:"settings"`
}

type savedChange struct {
	Address   string        `json:"address"`
	Deposed   string        `json:"deposed,omitempty"`
	MovedFrom string        `json:"moved_from,omitempty"`
	Provider  savedProvider `json:"provider"`
	Action    string        `json:"action"`
	Reason    string        `json:"reason,omitempty"`
	// Untyped is set when the values follow no schema.
	Untyped bool        `json:"untyped,omitempty"`
	Before  *savedValue `json:"before"`
	// After is left out of a no-op.
	After            *savedValue  `json:"after,omitempty"`
	BeforeIdentity   *savedValue  `json:"before_identity,omitempty"`
	AfterIdentity    *savedValue  `json:"after_identity,omitempty"`
	ReplacePaths     []savedPath  `json:"replace_paths,omitempty"`
	Import           *savedImport `json:"import,omitempty"`
	Private          []byte       `json:"private,omitempty"`
	Validated        bool         `json:"validated,omitempty"`
	DeleteWaits      bool         `json:"delete_waits,omitempty"`
	Held             bool         `json:"held,omitempty"`
	Owed             bool         `json:"owed,omitempty"`
	Resembles        string       `json:"resembles,omitempty"`
	ResemblesDropped bool         `json:"resembles_dropped,omitempty"`
	Why              savedWhy     `json:"why,omitzero"`
}

type savedImport struct {
	ID       string      `json:"id,omitempty"`
	Identity *savedValue `json:"identity,omitempty"`
}

type savedOutput struct {
	Name   string      `json:"name"`
	Action string      `json:"action"`
	Before *savedValue `json:"before"`
	After  *savedValue `json:"after"`
}

type savedDeferred struct {
	Address  string        `json:"address"`
	Provider savedProvider `json:"provider"`
	Reason   string        `json:"reason"`
	WaitsFor []string      `json:"waits_for,omitempty"`
	Replaces []string      `json:"replaces,omitempty"`
}

type savedCheck struct {
	Address string `json:"address"`
	Known   bool   `json:"known"`
}

type savedSchema struct {
	Source          string      `json:"source"`
	Data            bool        `json:"data,omitempty"`
	Name            string      `json:"name"`
	Version         int64       `json:"version"`
	Block           savedBlock  `json:"block"`
	Identity        *savedBlock `json:"identity,omitempty"`
	IdentityVersion int64       `json:"identity_version,omitempty"`
}

type savedBlock struct {
	Attributes map[string]savedAttribute `json:"attributes,omitempty"`
	Blocks     map[string]savedNested    `json:"blocks,omitempty"`
}

type savedAttribute struct {
	Type      int          `json:"type,omitempty"`
	Nested    *savedNested `json:"nested,omitempty"`
	Required  bool         `json:"required,omitempty"`
	Optional  bool         `json:"optional,omitempty"`
	Computed  bool         `json:"computed,omitempty"`
	Sensitive bool         `json:"sensitive,omitempty"`
	WriteOnly bool         `json:"write_only,omitempty"`
}

type savedNested struct {
	Block    savedBlock `json:"block"`
	Nesting  uint8      `json:"nesting"`
	MinItems int        `json:"min_items,omitempty"`
	MaxItems int        `json:"max_items,omitempty"`
}
