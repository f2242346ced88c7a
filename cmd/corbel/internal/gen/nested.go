package gen

// A resource with more than treePaths nested blocks is a recursive tree that its
// provider has unrolled. A name for each path would take megabytes, so only the
// first treeDepth levels keep theirs, and the rest go by block name.
const (
	treePaths = 2000
	treeDepth = 4
)

// declaration is one name for a shape. The first name declares the struct and the others are its aliases.
type declaration struct {
	name  string
	shape *shape
	// aliasOf is empty for the first name.
	aliasOf string
	// parent and field are where the name was first needed.
	parent string
	field  *field
	depth  int
}

// layout names the nested shapes of one resource.
type layout struct {
	root string
	// isFunction tells that the root is not a struct, but the parameters and the result of a function.
	isFunction bool
	// byBlock holds, in a tree, the shape that all fields of one name have, or nil if they differ.
	byBlock      map[string]*shape
	declarations []declaration
	structs      map[*shape]string
	declared     map[string]bool
}

// layOut goes breadth first, so that a struct is declared under its shortest path.
func layOut(name string, root *shape) *layout {
	l := &layout{
		root:         name,
		declarations: []declaration{{name: name, shape: root}},
		structs:      map[*shape]string{},
		declared:     map[string]bool{},
	}
	if root.paths > treePaths {
		l.byBlock = map[string]*shape{}
		l.indexBlocks(root, map[*shape]bool{})
	}
	for next := 0; next < len(l.declarations); next++ {
		parent := l.declarations[next]
		for i := range parent.shape.fields {
			if f := &parent.shape.fields[i]; f.nested != nil {
				l.declareField(parent, f)
			}
		}
	}
	return l
}

func (l *layout) indexBlocks(s *shape, visited map[*shape]bool) {
	if visited[s] {
		return
	}
	visited[s] = true
	for _, f := range s.fields {
		if f.nested == nil {
			continue
		}
		if other, seen := l.byBlock[f.name]; seen && other != f.nested {
			l.byBlock[f.name] = nil
		} else {
			l.byBlock[f.name] = f.nested
		}
		l.indexBlocks(f.nested, visited)
	}
}

// typeName is the name by which a field of the named struct refers to its nested struct.
func (l *layout) typeName(parent string, f *field) string {
	if l.byBlock[f.name] != nil {
		parent = l.root
	}
	return parent + "_" + f.name
}

// spell is the Go type of a field of the named struct.
func (l *layout) spell(parent string, f *field) string {
	if f.nested == nil {
		return f.before + f.after
	}
	return f.before + l.typeName(parent, f) + f.after
}

func (l *layout) declareField(parent declaration, f *field) {
	path := parent.name + "_" + f.name
	if name := l.typeName(parent.name, f); name != path {
		l.declare(name, parent.name, f, treeDepth)
		if parent.depth >= treeDepth {
			return
		}
	}
	l.declare(path, parent.name, f, parent.depth+1)
}

func (l *layout) declare(name, parent string, f *field, depth int) {
	if l.declared[name] {
		return
	}
	l.declared[name] = true
	first := l.structs[f.nested]
	if first == "" {
		l.structs[f.nested] = name
	}
	l.declarations = append(l.declarations, declaration{name, f.nested, first, parent, f, depth})
}
