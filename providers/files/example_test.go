package files_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"path/filepath"

	"github.com/corbel-iac/corbel/infra"
	"github.com/corbel-iac/corbel/providers/files"
	"github.com/corbel-iac/corbel/runtime"
)

func Example() {
	program := func(s *infra.Scope) {
		infra.Configure(s, files.Provider{Root: infra.Str("site")})
		page := infra.Add(s, "page", files.File{Path: infra.Str("index.html"), Content: infra.Str("abc")})
		infra.Add(s, "manifest", files.File{
			Path:    infra.Str("manifest"),
			Content: infra.Format("%s: %d bytes, %s", page.FullPath, page.Size, page.Checksum),
		})
	}

	dir, err := os.MkdirTemp("", "files-")
	check(err)
	defer os.RemoveAll(dir)
	stack, err := runtime.New(program, runtime.Options{Dir: dir})
	check(err)
	_, err = stack.Apply(context.Background())
	check(err)

	manifest, err := os.ReadFile(filepath.Join(dir, "site", "manifest"))
	check(err)
	fmt.Println(string(manifest))
	// Output: site/index.html: 3 bytes, ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
