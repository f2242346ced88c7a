package hcl_test

import (
	"path/filepath"
	"testing/fstest"

	"github.com/corbel-iac/corbel/infra"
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
	infra.ExportAll(a.root, randomOutputs{Title: a.text.next(), Ports: a.numbers.next(), Note: sometimes(a.generator, a.maybe.next)})
}
