package convert

import (
	"path"
	"regexp"
	"strings"

	"github.com/corbel-iac/corbel/cmd/corbel/internal/convert/proof"
	"github.com/corbel-iac/corbel/internal/program/expr"
	"github.com/corbel-iac/corbel/internal/program/funcs"
	"github.com/zclconf/go-cty/cty"
)

// paths gathers what expressions may name: all that starts with path.module, and each text that looks like a path.
type paths struct {
	names []string
	// absolute holds the calls of abspath.
	absolute []*expr.Call
	// secrets may name files too, as a provider's credentials do.
	secrets map[string]secret
}

func (d *draft) paths(u *unit) []string {
	found := &paths{secrets: d.extracted}
	for _, e := range u.expressions(d.original.Config) {
		found.visit(e, "")
	}
	switch {
	case u.variable != nil:
		found.visit(written(u.variable), u.name)
	case u.kind == "local":
		found.visit(u.value.Expr, u.name)
	case u.resource != nil:
		u.resource.Body.Each(func(name string, e expr.Expr) { found.visit(e, name) })
	case u.call != nil:
		for _, input := range inputsOf(d.original.Config, u.call) {
			found.visit(input.Expr, input.Addr.Name)
		}
	}
	if found.absolute != nil {
		d.notes = append(d.notes, Note{found.absolute[0].Pos, "path.cwd and abspath give other paths in the new directory: see that the plan is empty"})
	}
	return found.names
}

// forPath matches the names under which even a single word is a path.
var forPath = regexp.MustCompile(`dir|path|file|folder|source|chart|context`)

// visit takes an expression, which may be nil, and the name of what it is given to.
func (found *paths) visit(e expr.Expr, given string) {
	switch e := e.(type) {
	case nil:
		return
	case *expr.Context:
		if strings.HasPrefix(e.Name, "path.") {
			found.names = append(found.names, e.Value)
		}
	case *expr.Literal:
		text, _ := proof.TextOf(e)
		found.text(text, given)
	case *expr.Var:
		if s := found.secrets[e.Name]; s.value.Type() == cty.String {
			found.text(s.value.AsString(), given)
		}
	case *expr.Template:
		found.template(e.Parts, given)
		return
	case *expr.Object:
		for _, item := range e.Items {
			found.visit(item.Value, given+" "+item.Key)
		}
		return
	case *expr.Call:
		if text, _ := proof.TextOf(at(e.Args, 0)); e.Name == "abspath" {
			found.absolute = append(found.absolute, e)
		} else if funcs.Named(e.Name).ReadsMachine && text != "" && !path.IsAbs(text) {
			found.names = append(found.names, text)
		}
	}
	expr.Children(e, func(child expr.Expr) { found.visit(child, given) })
}

// text passes over those that would name a whole tree by chance.
func (found *paths) text(text, given string) {
	if strings.Trim(text, "./") != "" && !path.IsAbs(text) && len(text) < 1024 && !strings.ContainsAny(text, "\n\x00") &&
		(strings.ContainsAny(text, "./") || forPath.MatchString(given)) {
		found.names = append(found.names, text)
	}
}

// template takes the directory that its known start names.
func (found *paths) template(parts []expr.Expr, given string) {
	start, isText := proof.TextOf(parts[0])
	context, _ := parts[0].(*expr.Context)
	rooted := context != nil && strings.HasPrefix(context.Name, "path.")
	if isText || rooted {
		parts = parts[1:]
	}
	if more, ok := proof.TextOf(at(parts, 0)); rooted && ok {
		start, parts = context.Value+more, parts[1:]
	} else if rooted {
		start = context.Value + "/"
	}
	if len(parts) > 0 {
		start, _ = path.Split(start)
	}
	if found.text(start, given); rooted {
		found.names = append(found.names, start)
	}
	for _, part := range parts {
		if _, isText := proof.TextOf(part); !isText {
			found.visit(part, "")
		}
	}
}
