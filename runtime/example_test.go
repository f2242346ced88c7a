package runtime_test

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

func greeting(s *infra.Scope) {
	infra.Configure(s, files.Provider{Root: infra.Str("out")})
	file := infra.Add(s, "greeting", files.File{Path: infra.Str("hello.txt"), Content: infra.Str("hello")})
	infra.Export(s, "path", file.Path)
}

// release has a provider whose root is not known until the manifest is written.
func release(s *infra.Scope) {
	infra.Configure(s, files.Provider{Root: infra.Str("out")})
	manifest := infra.Add(s, "manifest", files.File{Path: infra.Str("manifest"), Content: infra.Str("v1")})
	versioned := infra.Alias(s, "versioned", files.Provider{Root: infra.Format("out/%s", manifest.Checksum)})
	infra.Add(s, "notes", files.File{Path: infra.Str("notes"), Content: infra.Str("new")}, infra.Using(versioned))
}

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}

func Example() {
	ctx, dir := context.Background(), must(os.MkdirTemp("", "example"))
	defer os.RemoveAll(dir)

	stack := must(runtime.New(greeting, runtime.Options{Dir: dir}))
	result := must(stack.Apply(ctx))
	var path string
	err := result.Outputs.Get("path", &path)
	fmt.Println(result.Added, "added:", path, err)

	fmt.Println("nothing left to do:", must(stack.Plan(ctx)).Empty())
	fmt.Println(must(stack.Destroy(ctx)).Destroyed, "destroyed")
	// Output:
	// 1 added: hello.txt <nil>
	// nothing left to do: true
	// 1 destroyed
}

func ExampleReview() {
	ctx, dir := context.Background(), must(os.MkdirTemp("", "example"))
	defer os.RemoveAll(dir)
	stack := must(runtime.New(greeting, runtime.Options{Dir: dir}))
	must(stack.Apply(ctx))

	noDeletes := runtime.Review(func(plan *runtime.Plan) error {
		for _, change := range plan.Changes() {
			if change.Action.Deletes() {
				return fmt.Errorf("%s would be deleted", change.Address)
			}
		}
		return nil
	})
	_, err := stack.Apply(ctx, runtime.Replace("files_file.greeting"), noDeletes)
	fmt.Println(err)
	// Output: files_file.greeting would be deleted
}

func ExampleStack_ApplyPlan() {
	ctx, dir := context.Background(), must(os.MkdirTemp("", "example"))
	defer os.RemoveAll(dir)
	stack, saved := must(runtime.New(release, runtime.Options{Dir: dir})), filepath.Join(dir, "tfplan")

	for remaining := true; remaining; {
		if err := must(stack.Plan(ctx)).Save(saved); err != nil {
			fmt.Println(err)
			return
		}
		result := must(stack.ApplyPlan(ctx, must(stack.LoadPlan(saved))))
		fmt.Println(result.Added, "added, deferred:", result.Deferred)
		remaining = len(result.Deferred) > 0
	}
	// Output:
	// 1 added, deferred: [{files_file.notes [files_file.manifest]}]
	// 1 added, deferred: []
}
