package bundled

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/corbel-iac/corbel/internal/gitignore"
)

// WriteMirror writes a filesystem mirror from which OpenTofu and Terraform can
// run the providers. Each package holds a copy of this program and a launcher.
func WriteMirror(dir string, providers []Provider) error {
	for _, p := range providers {
		if err := writePackage(dir, p); err != nil {
			return fmt.Errorf("writing provider %s into the mirror: %w", p.Source, err)
		}
	}
	return nil
}

func writePackage(mirror string, p Provider) error {
	dir := filepath.Join(mirror, p.Source.Host, p.Source.Namespace, p.Source.Type, p.Version, runtime.GOOS+"_"+runtime.GOARCH)
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return err
	}
	gitignore.Cover(filepath.Join(mirror, p.Source.Host))
	self, err := Self()
	if err != nil {
		return err
	}
	image, err := os.Open(self)
	if err != nil {
		return err
	}
	defer image.Close()

	// The shell script keeps what other packages print away from the handshake.
	program, launcher := "program", "terraform-provider-"+p.Source.Type+"_v"+p.Version
	script := fmt.Sprintf("#!/bin/sh\nexport %s %s=3\nexec \"${0%%/*}/program\" 3>&1 1>&2\n", ChildVariable(p.Source), handshakeVariable)
	if runtime.GOOS == "windows" {
		program, launcher = program+".exe", launcher+".cmd"
		script = fmt.Sprintf("@set %s\r\n@\"%%~dp0program.exe\"\r\n", ChildVariable(p.Source))
	}
	if err := writeExecutable(filepath.Join(dir, program), image); err != nil {
		return err
	}
	return writeExecutable(filepath.Join(dir, launcher), strings.NewReader(script))
}

// writeExecutable makes a new file, because one that is running cannot be written to.
// Only its owner can read it, since the program may hold secret literals.
func writeExecutable(path string, content io.Reader) error {
	if err := os.Remove(path); err != nil && !errors.Is(err, os.ErrNotExist) {
		return err
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o700)
	if err != nil {
		return err
	}
	_, err = io.Copy(file, content)
	return errors.Join(err, file.Close())
}
