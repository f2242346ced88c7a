package bindings

// A resource with more than treePaths nested blocks is a recursive tree that its
// provider has unrolled. A name for each path would take megabytes, so only the
// first treeDepth levels keep theirs, and the rest go by block name.
const (
	treePaths = 2000
	treeDepth = 4
)

// Declaration is one name for a shape. The first name declares the struct and the others are its aliases.
type Declaration struct {
	Name  string
	Shape *Shape
	// AliasOf is empty for the first name.
	AliasOf string
	// Parent and Field are where the name was first needed.
	Parent string
	Field  *Field
	depth  int
}

// Layout names the nested shapes of one resource.
type Layout struct {
	Root string
	// IsFunction tells that the root is not a struct, but the parameters and the result of a function.
	IsFunction bool
	// ByBlock holds, in a tree, the shape that all fields of one name have, or nil if they differ.
	ByBlock      map[string]*Shape
	Declarations []Declaration
	structs      map[*Shape]string
	declared     map[string]bool
}

// LayOut goes breadth first, so that a struct is declared under its shortest path.
func LayOut(name string, root *Shape) *Layout {
	l := &Layout{
		Root:         name,
		Declarations: []Declaration{{Name: name, Shape: root}},
		structs:      map[*Shape]string{},
		declared:     map[string]bool{},
	}
	if root.paths > treePaths {
		l.ByBlock = map[string]*Shape{}
		l.indexBlocks(root, map[*Shape]bool{})
	}
	for next := 0; next < len(l.Declarations); next++ {
		parent := l.Declarations[next]
		for i := range parent.Shape.Fields {
			if f := &parent.Shape.Fields[i]; f.Nested != nil {
				l.declareField(parent, f)
			}
		}
	}
	return l
}

func (l *Layout) indexBlocks(s *Shape, visited map[*Shape]bool) {
	if visited[s] {
		return
	}
	visited[s] = true
	for _, f := range s.Fields {
		if f.Nested == nil {
			continue
		}
		if other, seen := l.ByBlock[f.Name]; seen && other != f.Nested {
			l.ByBlock[f.Name] = nil
		} else {
			l.ByBlock[f.Name] = f.Nested
		}
		l.indexBlocks(f.Nested, visited)
	}
}

// TypeName is the name by which a field of the named struct refers to its nested struct.
func (l *Layout) TypeName(parent string, f *Field) string {
	if l.ByBlock[f.Name] != nil {
		parent = l.Root
	}
	return parent + "_" + f.Name
}

// Spell is the Go type of a field of the named struct.
func (l *Layout) Spell(parent string, f *Field) string {
	if f.Nested == nil {
		return f.Before + f.After
	}
	return f.Before + l.TypeName(parent, f) + f.After
}

func (l *Layout) declareField(parent Declaration, f *Field) {
	path := parent.Name + "_" + f.Name
	if name := l.TypeName(parent.Name, f); name != path {
		l.declare(name, parent.Name, f, treeDepth)
		if parent.depth >= treeDepth {
			return
		}
	}
	l.declare(path, parent.Name, f, parent.depth+1)
}

func (l *Layout) declare(name, parent string, f *Field, depth int) {
	if l.declared[name] {
		return
	}
	l.declared[name] = true
	first := l.structs[f.Nested]
	if first == "" {
		l.structs[f.Nested] = name
	}
	l.Declarations = append(l.Declarations, Declaration{name, f.Nested, first, parent, f, depth})
}
