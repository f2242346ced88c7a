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
	_, err = fmt.Fprintf(term.out, "Made module %s, which uses %s. Next:\n\n%s  go test\n  go run . apply\n", module, uses, enter)
	return err
}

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
