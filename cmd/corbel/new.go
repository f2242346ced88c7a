package main

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/corbel-iac/corbel/cmd/corbel/internal/scaffold"
)

type newCommand struct {
	Dir string `arg:"" help:"The module's directory. It may exist, but must hold no Go code."`

	Module   string `placeholder:"PATH" help:"The module's path, if not example.com/ and the directory's name."`
	Checkout string `placeholder:"DIR" help:"A checkout of Corbel to use, instead of the source that this command was built from."`
}

func (c newCommand) Run(ctx context.Context, term console) error {
	if c.Dir == "" {
		return errors.New("the directory's name is empty: write . for the current one")
	}
	corbel, err := c.library(ctx)
	if err != nil {
		return err
	}
	module, err := scaffold.Write(c.Dir, c.Module, corbel)
	if err != nil {
		return err
	}
	uses := "Corbel " + corbel.Release.Version
	if corbel.Release.Version == "" {
		uses = "the checkout of Corbel in " + corbel.Dir
	}
	enter := ""
	if filepath.Clean(c.Dir) != "." {
		enter = "  cd " + shellWord(c.Dir) + "\n"
	}
	next := "Next:\n\n" + enter + "  go test\n  go run . apply\n"
	if module.Stack != "" {
		absolute, err := filepath.Abs(c.Dir)
		if err != nil {
			return err
		}
		next = fmt.Sprintf(adoption, module.Stack, shellWord(c.Dir), shellWord(filepath.Join(c.Dir, "..", filepath.Base(absolute)+"-go")))
	}
	_, err = fmt.Fprintf(term.out, "Made module %s, which uses %s. %s", module.Path, uses, next)
	return err
}

const adoption = `It has no program yet.

%s shows that a stack lives here, and a program destroys the objects that it does not declare.
There are three ways in:

  Convert  Turn the configuration into Go, with proof that nothing changed:
           corbel convert %s --out %s
  Include  Run the HCL as it is, from a main.go here that calls tf.Include(s, ".").
  Import   Have Go printed for objects that no configuration declares: go run . import TYPE.NAME ID

The steps are in Corbel's docs/terraform.md. To start a new stack, choose another directory.
`

func (c newCommand) library(ctx context.Context) (scaffold.Corbel, error) {
	if c.Checkout != "" {
		return scaffold.Checkout(c.Checkout)
	}
	return scaffold.Own(ctx)
}

var plainWord = regexp.MustCompile(`^[\pL\pN_./:-]+$`)

func shellWord(path string) string {
	path = filepath.ToSlash(path)
	if plainWord.MatchString(path) {
		return path
	}
	return "'" + strings.ReplaceAll(path, "'", `'\''`) + "'"
}
