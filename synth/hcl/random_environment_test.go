package hcl_test

import (
	"path/filepath"
	"testing/fstest"

	"github.com/corbel-iac/corbel/infra"
	"github.com/corbel-iac/corbel/providers/terraform"
	"github.com/corbel-iac/corbel/runtime/backend/local"
)

type randomOutputs struct {
	infra.Object
	Title infra.String
	Ports infra.List[infra.Number]
	Note  infra.String `corbel:",optional"`
}

// environment uses what comes from outside the program.
func (a *author) environment() {
	s := a.root
	a.text.bind(infra.Str(s.Workspace()))
	a.tags.bind(infra.StrMap(infra.SettingOr(s, a.name(), map[string]string{"key": a.awkward()}, a.awkward())))
	// A source may end up in a condition, which must refer to more than a file.
	withVariable := func(hash infra.String) infra.String { return infra.Format("%s%s", hash, a.text.sources[0].value) }
	switch a.IntN(3) {
	case 0:
		a.text.bind(withVariable(infra.FileSHA256(infra.ArchiveFS(s, fstest.MapFS{"a b/c": {Data: []byte(a.awkward())}}))))
	case 1:
		dir, _ := filepath.Abs("testdata") // A failure is reported as a directory without a name.
		a.text.bind(withVariable(infra.FileMD5(infra.Archive(s, dir))))
	default:
		other := infra.ReadStack[randomOutputs](s, a.name(), local.New(local.Config{Path: "other.tfstate"}))
		a.text.bind(other.Title)
		a.numbers.bind(other.Ports)
		a.maybe.bind(other.Note)
	}
}

func (a *author) exportAll() {
	infra.ExportAll(a.root, randomOutputs{
		Title: infra.Nonsensitive(a.text.next()), Ports: infra.Nonsensitive(a.numbers.next()), Note: infra.Nonsensitive(sometimes(a.generator, a.maybe.next)),
	})
}

// checks has an Assert that holds, and a Check that may not.
func (a *author) checks() {
	m, _, _ := a.place()
	text := pick(a.generator, a.text.sources...).value
	infra.Assert(m.scope, infra.AtLeast(infra.Length(text), 0), a.awkward()+".")
	infra.Check(m.scope, a.name(), infra.Or(infra.StartsWith(a.text.sources[0].value, "o"), a.flag.next()), a.awkward()+".")
}

// revised declares hosts that each follow their own revision. None is imported, since no ID is set.
func (a *author) revised() {
	m, _, _ := a.place()
	keys := planned(a.generator, a.tags.next)
	revisions := infra.ForEach(m.scope, a.name(), keys, func(_, value infra.String) terraform.Data { return terraform.Data{Input: infra.AnyOf(value)} })
	hosts := infra.ForEach(m.scope, a.name(), keys, func(_, _ infra.String) terraform.Data { return terraform.Data{} },
		infra.ReplaceEachTriggeredBy(func(key infra.String) infra.Fields { return infra.Fields{infra.Lookup(revisions, key).Input} }))
	infra.ImportEach(a.root, hosts, infra.Variable(a.root, a.name(), infra.Var[infra.Map[infra.String]]{Optional: true}))
	a.texts.offer(infra.Keys(hosts))
}
