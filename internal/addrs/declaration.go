package addrs

// Declaration addresses a resource as a program declares it, in all instances of its module.
type Declaration struct {
	Module Call
	Mode   Mode
	Type   string
	Name   string
}

// Declaration drops the keys of the modules.
func (r Resource) Declaration() Declaration {
	return Declaration{r.Module.Call(), r.Mode, r.Type, r.Name}
}

// Declaration drops all keys.
func (i Instance) Declaration() Declaration { return i.Resource.Declaration() }

// In returns the resource that d declares in one instance of its module.
func (d Declaration) In(m Module) Resource { return Resource{m, d.Mode, d.Type, d.Name} }

// Unkeyed is the only resource of a declaration that is in no repeated module.
func (d Declaration) Unkeyed() Resource { return d.In(d.Module.Unkeyed()) }

// Local is the address as seen from inside its own module.
func (d Declaration) Local() string { return d.Unkeyed().Local() }

func (d Declaration) String() string { return d.Unkeyed().String() }

// Compare orders declarations as state files order resources.
func (d Declaration) Compare(other Declaration) int { return d.Unkeyed().Compare(other.Unkeyed()) }

// ValueKind tells the named values of a module apart.
type ValueKind uint8

// The kinds of named value.
const (
	Local ValueKind = iota
	// Input is a variable of a module other than the root.
	Input
	// Result is an output of a module other than the root.
	Result
)

func (k ValueKind) String() string {
	return [...]string{Local: "local", Input: "var", Result: "output"}[k]
}

// Value addresses a named value as a program declares it, in all instances of its module.
type Value struct {
	Module Call
	Kind   ValueKind
	Name   string
}

func (v Value) String() string { return v.In(v.Module.Unkeyed()) }

// In spells the address of the value in one instance of its module.
func (v Value) In(m Module) string { return string(m.Join(Module(v.Kind.String() + "." + v.Name))) }
