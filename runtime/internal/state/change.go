package state

import "github.com/corbel-iac/corbel/internal/addrs"

// Change sets or removes one object or one output. Make it with Put, Remove,
// SetOutput or RemoveOutput. Applying it twice does no more than applying it once.
//
// A move is a Remove and a Put. So is deposing: Put the old object under a
// deposed key, and Put or Remove the current one.
type Change struct {
	Addr   addrs.Object
	Object *Object
	// OutputName is empty in a change to an object.
	OutputName string
	Output     *Output
}

// String names what is changed.
func (c Change) String() string {
	if c.OutputName != "" {
		return "output." + c.OutputName
	}
	return c.Addr.String()
}

// Put stores an object, in place of any other at that address.
func Put(addr addrs.Object, object *Object) Change { return Change{Addr: addr, Object: object} }

// Remove drops the object at an address, if there is one.
func Remove(addr addrs.Object) Change { return Change{Addr: addr} }

// SetOutput stores an output.
func SetOutput(name string, output *Output) Change { return Change{OutputName: name, Output: output} }

// RemoveOutput drops an output, if there is one.
func RemoveOutput(name string) Change { return Change{OutputName: name} }

// Apply makes the changes in order.
func (s *State) Apply(changes ...Change) {
	for _, c := range changes {
		switch {
		case c.Output != nil:
			s.Outputs[c.OutputName] = c.Output
		case c.OutputName != "":
			delete(s.Outputs, c.OutputName)
		case c.Object != nil:
			s.Objects[c.Addr] = c.Object
		default:
			delete(s.Objects, c.Addr)
		}
	}
}

// Reflects reports whether applying the change would leave s as it is.
func (s *State) Reflects(c Change) bool {
	if c.OutputName != "" {
		return s.Outputs[c.OutputName].Equal(c.Output)
	}
	return s.Objects[c.Addr].Equal(c.Object)
}
