package cli_test

import (
	"os"

	"github.com/corbel-iac/corbel/infra"
	"github.com/corbel-iac/corbel/infra/tf"
	"github.com/corbel-iac/corbel/internal/testing/recorder/rec"
	"github.com/corbel-iac/corbel/providers/files"
	"github.com/corbel-iac/corbel/runtime/backend/local"
)

var programs = map[string]func(*infra.Scope){
	"site": site, "chain": chain, "rounds": rounds, "secrets": secrets, "broken": broken, "cycle": cycle, "formats": formats,
	"repeated": repeated, "included": included,
	"stored": stored, "environments": environments,
}

func included(s *infra.Scope) {
	infra.SettingOr(s, "early", "", "")
	infra.Variable(s, "moved", infra.Var[infra.String]{})
	tf.Include(s, "legacy")
}

func site(s *infra.Scope) {
	greeting := infra.Variable(s, "greeting", infra.Var[infra.String]{Default: infra.Str("hello")})
	pages := infra.Variable(s, "pages", infra.Var[infra.List[infra.String]]{Default: infra.Strs("a", "b")})
	infra.Configure(s, files.Provider{Root: infra.Str("site")})
	index := infra.Add(s, "index", files.File{Path: infra.Str("index.txt"), Content: greeting})
	infra.ForEach(s.Module("docs"), "page", infra.KeySet(pages), func(name, _ infra.String) files.File {
		return files.File{Path: infra.Format("%s.txt", name), Content: name}
	})
	infra.Export(s, "greeting", index.Content)
	infra.Export(s, "pages", pages)
}

func chain(s *infra.Scope) {
	if path := os.Getenv("STATE"); path != "" {
		infra.StoreState(s, local.New(local.Config{Path: path, WorkspaceDir: path + ".d"}))
	}
	var previous infra.String
	for _, name := range []string{"a", "b", "c"} {
		previous = infra.Add(s, name, rec.Object{Name: infra.Str(name), Value: previous}).ID
	}
}

func rounds(s *infra.Scope) {
	cluster := infra.Add(s, "cluster", rec.Object{Name: infra.Str("cluster")})
	inside := infra.Alias(s, "inside", rec.Provider{Host: cluster.ID})
	infra.Configure(s, rec.Provider{})
	infra.Add(s, "workload", rec.Object{Name: infra.Str("workload")}, infra.Using(inside))
}

func secrets(s *infra.Scope) {
	token := infra.Variable(s, "token", infra.Var[infra.String]{Sensitive: true})
	db := infra.Add(s, "db", rec.Object{Name: infra.Str("db"), Secret: infra.Str("hush-literal")})
	url := infra.Format("db://admin:%s@%s", db.Password, db.ID)
	tags := infra.MapOf(map[string]infra.String{"password": db.Password, "token": token})
	if os.Getenv("DROPPED") != "" {
		url, tags = infra.Str("db://public"), infra.StrMap(map[string]string{"password": "none"})
	}
	infra.Add(s, "app", rec.Object{Name: infra.Str("app"), Value: url, Tags: tags})
	infra.Export(s, "url", url)
}

func broken(s *infra.Scope) {
	infra.Add(s, "pathless", files.File{})
	infra.Add(s, "computed", files.File{Path: infra.Str("a"), Checksum: infra.Str("a")})
}

func cycle(s *infra.Scope) {
	a := infra.Add(s, "a", rec.Object{Name: infra.Forward[rec.Object](s, "b").ID})
	infra.Add(s, "b", rec.Object{Name: a.ID})
}

// formats has one of each thing that the JSON formats describe. $EDITED makes it the next version of itself.
func formats(s *infra.Scope) {
	edited := os.Getenv("EDITED") != ""
	pick := func(before, after string) string {
		if edited {
			return after
		}
		return before
	}
	size := infra.Variable(s, "size", infra.Var[infra.Number]{Default: infra.Num(2), Description: "How many."})
	infra.Validate(s, size, infra.Greater(size, 0), "Too few.")
	infra.Configure(s, files.Provider{Root: infra.Str("site")})
	infra.Configure(s, rec.Provider{})
	far := infra.Alias(s, "far", rec.Provider{Host: infra.Str("far")})

	db := infra.Add(s, "db", rec.Object{
		Name: infra.Str("db"), Value: infra.Str(pick("one", "two")), Tags: infra.StrMap(map[string]string{"a b": "<ü>"}),
		Rule:     infra.ListOf(rec.Object_Rule{Port: infra.Num(22)}, rec.Object_Rule{Port: size}),
		Label:    infra.ListOf(rec.Object_Label{Text: infra.Str("x")}),
		Settings: &rec.Object_Settings{Mode: infra.Str("fast")},
	}, infra.Postcondition(func(self *rec.Object) infra.Bool { return infra.StartsWith(self.ID, "db") }, "A strange ID."))
	note := infra.Add(s, "note", files.File{Path: infra.Str("note.txt"), Content: infra.Str("text")})
	infra.Add(s, "replaced", rec.Object{Name: infra.Str("replaced"), Key: infra.Str(pick("1", "2")), Secret: db.Password}, infra.DependsOn(note))
	infra.Add(s, pick("old", "new"), rec.Object{Name: infra.Str("moved")})
	infra.Count(s.Module("outer", infra.Using(far)).Module("inner"), "node", size, func(i infra.Number) rec.Object {
		return rec.Object{Name: infra.Format("node%d", i), Value: db.Output}
	})
	infra.Read(s, "early", rec.DataLookup{Name: infra.Str("nothing")})
	infra.Read(s, "late", rec.DataLookup{Name: db.Name, ID: db.ID})
	infra.ForEach(s, "each", infra.StrMap(map[string]string{`a."b"`: pick("1", "2")}), func(_, value infra.String) rec.Object {
		return rec.Object{Name: infra.Str("each"), Key: value}
	}, infra.CreateBeforeDestroy())
	if edited {
		infra.Moved(s, "rec_object.old", "rec_object.new")
		infra.Import(s, infra.Add(s, "adopted", files.File{Path: infra.Str("found.txt"), Content: infra.Str("found")}), "found.txt")
		infra.Forget(s, "rec_object.forgotten")
	} else {
		infra.Add(s, "forgotten", rec.Object{Name: infra.Str("forgotten")})
		infra.Add(s, "dropped", rec.Object{Name: infra.Str("dropped")})
		infra.Export(s, "dropped", size)
	}
	infra.Export(s, "password", db.Password)
	infra.Export(s, "mixed", infra.ListOf(db.Output, infra.Str("known")), infra.Description("Partly unknown."))
}

// stored made the files of version1.txtar, so it must stay as it is.
func stored(s *infra.Scope) {
	release := infra.Variable(s, "release", infra.Var[infra.String]{})
	db := infra.Add(s, "db", rec.Object{Name: infra.Str("db"), Value: release, Secret: infra.Str("hush")}, infra.PreventDestroy())
	web := infra.Add(s, "web", rec.Object{Name: infra.Str("web"), Key: release, Value: db.Password}, infra.CreateBeforeDestroy())
	infra.ForEach(s.Module("jobs"), "job", infra.KeySet(infra.ListOf(release)), func(key, _ infra.String) rec.Object {
		return rec.Object{Name: infra.Format("job-%s", key), Value: web.ID}
	})
	infra.Export(s, "web", web.ID)
	infra.Export(s, "password", db.Password)
}

func repeated(s *infra.Scope) {
	type site struct{ Index infra.String }
	owner := infra.Local(s, "owner", infra.Add(s, "owner", rec.Object{Name: infra.Str("owner")}).ID)
	sites := infra.ForEachModule(s, "site", infra.StrMap(map[string]string{"a": "one", "b": "two"}), func(s *infra.Scope, _, name infra.String) site {
		index := infra.Add(s, "index", rec.Object{Name: name, Value: owner})
		infra.CountModule(s, "page", 1, func(s *infra.Scope, i infra.Number) infra.String {
			return infra.Add(s, "this", rec.Object{Name: infra.Format("%s%d", name, i), Value: index.Host}).ID
		})
		return site{index.ID}
	})
	infra.Add(s, "link", rec.Object{Name: infra.Str("link"), Value: sites.Get("b").Index})
}
