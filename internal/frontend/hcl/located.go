package hcl

import "github.com/corbel-iac/corbel/internal/modules"

// Located resolves calls to the packages that a locator finds.
func Located(locator modules.Locator) Resolver {
	return func(r Request) (Dir, error) {
		pkg, err := locator.Locate(modules.Call{Key: r.Key, Source: r.Source, Version: r.Version})
		if err != nil {
			return Dir{}, err
		}
		source, err := modules.ParseSource(r.Source)
		if err != nil {
			return Dir{}, err
		}
		return Dir{FS: pkg.Files, Root: pkg.Root, Path: pkg.Subdir, Source: source.Short(), Version: pkg.Version}, nil
	}
}
