// Floor makes the provider calls that a correct engine must make for a stack, and does nothing else.
// It has no program to run, checks no plan, prints no progress, takes no lock and never waits for the disk.
// It shares Corbel's plugin client, and so its mutual TLS, its schema cache and its tuning of providers.
//
//	floor plan|apply|destroy PARALLELISM
package main

import (
	"context"
	"encoding/gob"
	"errors"
	"fmt"
	"io/fs"
	"log"
	"os"
	"path/filepath"
	"strconv"

	"github.com/corbel-iac/corbel/internal/addrs"
	"github.com/corbel-iac/corbel/internal/program"
	"github.com/corbel-iac/corbel/internal/provider"
	"github.com/corbel-iac/corbel/internal/provider/install"
	"github.com/corbel-iac/corbel/internal/provider/plugin"
	"github.com/corbel-iac/corbel/internal/testing/bench/shape"
)

const stateFile = "floor.state"

func main() {
	if len(os.Args) != 3 {
		log.Fatal("usage: floor plan|apply|destroy PARALLELISM")
	}
	parallelism, err := strconv.Atoi(os.Args[2])
	must(err)
	ctx := context.Background()
	f := &floor{Shape: shape.FromEnvironment(), parallelism: parallelism}
	f.client = start(ctx, f.providerName())
	defer f.client.Close()
	f.configure(ctx)

	switch stored := load(); os.Args[1] {
	case "plan":
		if stored == nil {
			fmt.Printf("%d to add\n", f.planCreates(ctx))
		} else {
			f.planNothing(ctx, stored)
			fmt.Println("No changes")
		}
	case "apply":
		f.planCreates(ctx)
		stored = f.create(ctx)
		save(stored)
		fmt.Printf("%d added\n", len(stored))
	case "destroy":
		fmt.Printf("%d destroyed\n", f.destroy(ctx, stored))
		must(os.Remove(stateFile))
	}
}

func start(ctx context.Context, name string) provider.Provider {
	source := addrs.Source{Namespace: "hashicorp", Type: name}
	installed, err := install.Providers(ctx, []*program.Requirement{{Source: source}}, install.Options{})
	must(err)
	cache, err := install.CacheDir(install.Options{})
	must(err)
	executable := plugin.Executable{Source: installed[0].Source, Path: installed[0].Executable, Hash: installed[0].Hash}
	client, err := plugin.Start(ctx, executable, plugin.Options{CacheDir: filepath.Join(cache, "schemas")})
	must(err)
	return client
}

// record is an object as it is kept between commands.
type record struct{ JSON, Private []byte }

func load() (stored []record) {
	file, err := os.Open(stateFile)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	must(err)
	defer file.Close()
	must(gob.NewDecoder(file).Decode(&stored))
	return stored
}

func save(stored []record) {
	file, err := os.Create(stateFile)
	must(err)
	must(errors.Join(gob.NewEncoder(file).Encode(stored), file.Close()))
}

func must(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
