//go:build acceptance

package backend_test

import (
	"cmp"
	"fmt"
	"strconv"

	"github.com/corbel-iac/corbel/infra"
	"github.com/corbel-iac/corbel/internal/testing/recorder"
	"github.com/corbel-iac/corbel/internal/testing/recorder/rec"
)

const treeSize = 16

// program declares a tree of objects, or else one that is made from the outputs of Upstream.
type program struct {
	State    place
	Upstream *place
	World    recorder.World
	// Host is where the provider points.
	Host string
	// Generation changes every object of the tree: it updates some, and replaces others in either order.
	Generation int
}

func (p program) declare(s *infra.Scope) {
	infra.StoreState(s, p.State.backend())
	infra.Configure(s, rec.Provider{Dir: infra.Str(string(p.World)), Host: infra.Str(cmp.Or(p.Host, recorder.DefaultHost))})
	if p.Upstream != nil {
		p.consumer(s)
	} else {
		p.tree(s)
	}
}

// tree gives each object its parent's ID as its value.
func (p program) tree(s *infra.Scope) {
	generation := infra.Str(strconv.Itoa(p.Generation))
	var objects []*rec.Object
	for i := range treeSize {
		name := fmt.Sprint("o", i)
		object := rec.Object{Name: infra.Str(name), Delay: infra.Num(i % 5), Tags: infra.MapOf(map[string]infra.String{"generation": generation})}
		if i > 0 {
			object.Value = objects[(i-1)/3].ID
		}
		if i%2 == 1 {
			object.Key = generation
		}
		var options []infra.ResourceOption
		if i%6 == 1 {
			options = append(options, infra.CreateBeforeDestroy())
		}
		objects = append(objects, infra.Add(s, name, object, options...))
	}
	infra.Export(s, "ids", infra.ListOf(objects[0].ID, objects[1].ID))
	infra.Export(s, "port", infra.Num(5432))
	infra.Export(s, "password", objects[0].Password)
}

func (p program) consumer(s *infra.Scope) {
	upstream := infra.RemoteState(s, "upstream", p.Upstream.backend())
	ids := infra.StackOutput[infra.List[infra.String]](upstream, "ids")
	password := infra.StackOutput[infra.String](upstream, "password")
	infra.Add(s, "consumer", rec.Object{
		Name:  infra.Str("consumer"),
		Key:   infra.Format("%s:%d", ids.At(1), infra.StackOutput[infra.Number](upstream, "port")),
		Value: infra.Format("login %s", password),
	})
	infra.Export(s, "password", password)
}
