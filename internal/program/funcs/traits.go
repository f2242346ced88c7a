// Package funcs defines OpenTofu's functions, and holds all that is known about each.
package funcs

import (
	"iter"
	"maps"
	"strings"
	"sync"
	"time"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function"
)

// Function is one row of the table.
type Function struct {
	// Impure tells that each call gives another result.
	Impure bool
	// ReadsMachine tells that the result depends on files or on directories' names.
	ReadsMachine bool
	// Result tells whether a list that it returns may be a set.
	Result Result
	// KeepsElements tells that the result's elements are those of the first argument.
	KeepsElements bool
	// DropsEphemerals tells that no part of the result is ephemeral.
	DropsEphemerals bool
	// Shortcut, if there is one, gives the result of the usual calls without cty's walk through each argument.
	Shortcut func(args []cty.Value) (result cty.Value, ok bool)
	// Vet, if there is one, refuses a text that the function would misread, or refuse without saying why.
	Vet func(text string) error

	// flows is by argument. The last goes for the rest too.
	flows []Flow
	// One of these is set.
	fixed function.Function
	bind  func(Run) function.Function
}

// Result tells where sets can be in a function's result.
type Result uint8

// The kinds of result.
const (
	// NoSet is not a set, although its elements may be.
	NoSet Result = iota
	MayBeSet
	// AnArgument is one of the arguments, and so a set if that is.
	AnArgument
	// Document has no set at any depth.
	Document
)

// Flow tells how an argument bears on the result.
type Flow uint8

// The flows.
const (
	// Mixes means that any of the argument can end up anywhere in the result.
	Mixes Flow = iota
	// Passes means that each part of it keeps its place, except for positions in lists.
	Passes
	// Rekeys means that its elements become the result's, under other keys.
	Rekeys
	// Picks means that one of its elements is the result.
	Picks
	// Steers means that it only decides what the result is, as an index or a path does.
	Steers
	// Outlines means that only its length and its keys count.
	Outlines
	// Reveals means that the result does not take on its sensitivity.
	Reveals
)

// Flow is that of the argument at a position.
func (f Function) Flow(argument int) Flow {
	if len(f.flows) == 0 {
		return Mixes
	}
	return f.flows[min(argument, len(f.flows)-1)]
}

// Takes is the type to which the argument at a position is converted, as far as that is the same in every run.
func (f Function) Takes(argument int) cty.Type {
	if f.fixed == (function.Function{}) {
		return cty.DynamicPseudoType
	}
	if parameters := f.fixed.Params(); argument < len(parameters) {
		return parameters[argument].Type
	}
	if rest := f.fixed.VarParam(); rest != nil {
		return rest.Type
	}
	return cty.DynamicPseudoType
}

func (f Function) with(flows ...Flow) Function {
	f.flows = flows
	return f
}

func (f Function) giving(result Result) Function {
	f.Result = result
	return f
}

const corePrefix = "core::"

// Lookup finds a function by its name, with or without "core::". The zero Function claims nothing.
func Lookup(name string) (f Function, found bool) {
	f, found = table[strings.TrimPrefix(name, corePrefix)]
	return f, found
}

// Named is Lookup for those who do not care whether the function exists.
func Named(name string) Function {
	f, _ := Lookup(name)
	return f
}

// Names lists the functions, without "core::".
func Names() iter.Seq[string] { return maps.Keys(table) }

// Run is what some functions depend on, beside their arguments.
type Run struct {
	// Dir is where relative paths start.
	Dir string
	// Planned is the result of plantimestamp, which is unknown while this is zero.
	Planned time.Time
	// Applying gives impure functions their results, which are otherwise unknown.
	Applying bool
	// Now, unless zero, is the result of timestamp.
	Now time.Time
	// OnImpure, unless nil, is told of each call of an impure function, those in templates too.
	OnImpure func()

	// rendering is nil outside templates.
	rendering *rendering
}

// Context returns a context in which the named functions work for this run.
func (r Run) Context(names ...string) *hcl.EvalContext {
	context := shared()
	for _, name := range names {
		if f := Named(name); f.bind != nil || f.Impure {
			if context == shared() {
				context = context.NewChild()
				context.Functions = map[string]function.Function{}
			}
			context.Functions[name] = r.function(f)
		}
	}
	return context
}

func (r Run) function(f Function) function.Function {
	called := f.fixed
	if f.bind != nil {
		called = f.bind(r)
	}
	if !f.Impure {
		return called
	}
	if !r.Applying {
		called = function.Unpredictable(called)
	}
	return around(called, func(args []cty.Value) (cty.Value, error) {
		if r.OnImpure != nil {
			r.OnImpure()
		}
		return called.Call(args)
	})
}

// shared has every function, as it is for the zero Run.
var shared = sync.OnceValue(func() *hcl.EvalContext {
	functions := make(map[string]function.Function, 2*len(table))
	for name, f := range table {
		functions[name] = Run{}.function(f)
		functions[corePrefix+name] = functions[name]
	}
	return &hcl.EvalContext{Functions: functions}
})
