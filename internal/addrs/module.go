package addrs

import (
	"slices"
	"strconv"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
)

// Call is a module as it is declared, such as "module.a.module.b". It stands for all of its instances.
type Call string

// Module is one instance of a module, in canonical spelling, such as `module.a["k"].module.b[0]`.
type Module string

// Root is the module that a program starts in, as a Call and as a Module.
const Root = ""

// Child returns the module that c declares under a name.
func (c Call) Child(name string) Call { return Call(c.Unkeyed().Child(name, NoKey)) }

// Parent returns the module that declares c. The root's is the root.
func (c Call) Parent() Call { return Call(c.Unkeyed().Parent()) }

// Contains reports whether other is c, or nested in it.
func (c Call) Contains(other Call) bool { return c.Unkeyed().Contains(other.Unkeyed()) }

// Unkeyed is the only instance of a module that is neither repeated nor inside one that is.
func (c Call) Unkeyed() Module { return Module(c) }

// Child returns an instance of the module that m declares under a name.
func (m Module) Child(name string, key Key) Module {
	return m.Join(Module("module." + name + key.String()))
}

// Join resolves a path that is relative to m.
func (m Module) Join(relative Module) Module {
	if m == Root || relative == Root {
		return m + relative
	}
	return m + "." + relative
}

// Below is the inverse of Join: the path from an ancestor to m.
func (m Module) Below(ancestor Module) Module {
	return Module(strings.TrimPrefix(string(m[len(ancestor):]), "."))
}

// Contains reports whether other is m, an instance of m, or nested in it.
func (m Module) Contains(other Module) bool {
	rest, ok := strings.CutPrefix(string(other), string(m))
	return ok && (m == Root || rest == "" || rest[0] == '.' || rest[0] == '[')
}

// Keyed reports whether any step has a key.
func (m Module) Keyed() bool { return strings.IndexByte(string(m), '[') >= 0 }

// Call drops the keys.
func (m Module) Call() Call {
	if !m.Keyed() {
		return Call(m)
	}
	var call Call
	for _, step := range m.Steps() {
		call = call.Child(step.Name)
	}
	return call
}

// Resolve gives a module the keys of the steps that it has in common with m.
func (m Module) Resolve(call Call) Module {
	if m.Keyed() {
		for _, step := range slices.Backward(m.Steps()) {
			if around := step.Instance.Call(); around.Contains(call) {
				return step.Instance + Module(call[len(around):])
			}
		}
	}
	return call.Unkeyed()
}

// Around returns the steps that m has in common with a module, or the root if none of those has a key.
// References between the two stay within that instance.
func (m Module) Around(call Call) Module {
	if m.Keyed() {
		for _, step := range slices.Backward(m.Steps()) {
			if step.Instance != step.All && step.Instance.Call().Contains(call) {
				return step.Instance
			}
		}
	}
	return Root
}

// Parent drops the last step. The root's is the root.
func (m Module) Parent() Module {
	if steps := m.Steps(); len(steps) > 1 {
		return steps[len(steps)-2].Instance
	}
	return Root
}

// Step is one module on the way from the root to an instance.
type Step struct {
	Name string
	// Instance is the path up to and including this step, and All is the same without this step's key.
	Instance, All Module
}

// Steps lists the modules on the way to m, outermost first.
func (m Module) Steps() []Step {
	var steps []Step
	for start := len("module."); start < len(m); {
		nameEnd := len(m)
		if i := strings.IndexAny(string(m[start:]), ".["); i >= 0 {
			nameEnd = start + i
		}
		end := nameEnd + keyLength(string(m[nameEnd:]))
		steps = append(steps, Step{string(m[start:nameEnd]), m[:end], m[:nameEnd]})
		start = end + len(".module.")
	}
	return steps
}

// keyLength measures the key in brackets that text may start with. A quoted one may hold any character.
func keyLength(text string) int {
	if !strings.HasPrefix(text, "[") {
		return 0
	}
	for i, quoted := 1, false; i < len(text); i++ {
		switch c := text[i]; {
		case c == '\\':
			i++
		case c == '"':
			quoted = !quoted
		case c == ']' && !quoted:
			return i + 1
		}
	}
	return len(text)
}

// KeyKind is the kind of Key, at less cost.
func (s Step) KeyKind() KeyKind {
	switch {
	case s.Instance == s.All:
		return NoKeyKind
	case s.Instance[len(s.All)+1] == '"':
		return StringKeyKind
	default:
		return IntKeyKind
	}
}

// Key tells this step's instance from the others of its module.
func (s Step) Key() Key {
	if s.KeyKind() == NoKeyKind {
		return NoKey
	}
	spelled := string(s.Instance[len(s.All)+1 : len(s.Instance)-1])
	if index, err := strconv.Atoi(spelled); err == nil {
		return IntKey(index)
	}
	literal, _ := hclsyntax.ParseExpression([]byte(spelled), "", hcl.InitialPos)
	value, _ := literal.Value(nil)
	key, _ := KeyOf(value)
	return key
}
