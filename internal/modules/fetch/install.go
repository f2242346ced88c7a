package fetch

import (
	"cmp"
	"context"
	"maps"
	"path"
	"path/filepath"

	"github.com/corbel-iac/corbel/internal/modules"
	"github.com/corbel-iac/corbel/internal/provider/install"
)

// Installer is the modules.Locator of init. It changes the working directory only in Commit.
type Installer struct {
	dir            string
	upgrade        bool
	fetcher        *Fetcher
	installed      modules.Locator
	records, locks modules.Records
	// Used lists the packages that were asked for, in that order.
	Used   []modules.Record
	failed bool
}

// NewInstaller works in web.Dir, and follows web.Upgrade. Close it when done.
func NewInstaller(ctx context.Context, web install.Options) (*Installer, error) {
	locks, err := modules.ReadRecords(web.Dir, modules.LockFile)
	if err != nil {
		return nil, err
	}
	records, err := modules.ReadRecords(web.Dir, modules.RecordsFile)
	if err != nil {
		records = modules.Records{} // Fetching again makes good the loss.
	}
	// A module that OpenTofu has fetched keeps its version.
	pins := modules.Records{}
	for key, record := range records {
		record.Checksum = ""
		pins[key] = record
	}
	maps.Copy(pins, locks)
	fetcher := New(ctx, Options{Web: web, Pins: pins, PinFile: modules.LockFile, Upgrade: web.Upgrade})
	return &Installer{dir: web.Dir, upgrade: web.Upgrade, fetcher: fetcher, installed: modules.Installed(web.Dir), records: records, locks: locks}, nil
}

// Close removes the temporary files.
func (in *Installer) Close() { in.fetcher.Close() }

// Locate fetches a package unless it is there already, pinned and intact.
func (in *Installer) Locate(call modules.Call) (modules.Package, error) {
	if pkg, err := in.installed.Locate(call); err == nil && !in.upgrade && in.locks[call.Key].Source == in.records[call.Key].Source {
		if tree, err := modules.ReadTree(filepath.Join(in.dir, pkg.Root)); err == nil && tree.Checksum() == in.locks[call.Key].Checksum {
			in.Used = append(in.Used, in.locks[call.Key])
			return pkg, nil
		}
	}
	pkg, err := in.fetcher.Locate(call)
	in.failed = in.failed || err != nil
	in.Used = append(in.Used, in.fetcher.Fetched[call.Key].Record)
	return pkg, err
}

// Commit pins what was fetched and puts it in place, unless any package could not be had.
func (in *Installer) Commit() error {
	if in.failed || len(in.fetcher.Fetched) == 0 {
		return nil
	}
	for key, fetched := range in.fetcher.Fetched {
		root, record := path.Join(modules.Dir, key), fetched.Record
		if err := fetched.Tree.Write(filepath.Join(in.dir, root)); err != nil {
			return err
		}
		record.Dir = path.Join(root, record.Dir)
		in.records[key] = record
		record.Dir = ""
		in.locks[key] = record
	}
	return cmp.Or(in.locks.Write(in.dir, modules.LockFile), in.records.Write(in.dir, modules.RecordsFile))
}
