package convert

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"

	"github.com/corbel-iac/corbel/cmd/corbel/internal/convert/proof"
	"github.com/corbel-iac/corbel/internal/diag"
)

// proverSource joins the program's package for one build, and takes over before its main function runs.
const proverSource = `package main

import corbelprover "github.com/corbel-iac/corbel/cmd/corbel/prover"

func init() { corbelprover.Main(Stack) }
`

var compilerMessage = regexp.MustCompile(`(?m)^(\S[^:\n]*\.go):(\d+):\d+: (.*)$`)

// buildAndProve builds the module in the request's directory, and has it compare itself with the configuration.
func buildAndProve(ctx context.Context, request proof.Request) (verdict proof.Verdict, err error) {
	scratch, err := os.MkdirTemp("", "corbel-proof-")
	if err != nil {
		return verdict, err
	}
	defer os.RemoveAll(scratch)
	source, overlay, program := filepath.Join(scratch, "prover.go"), filepath.Join(scratch, "overlay.json"), filepath.Join(scratch, "program.exe")
	replaced, err := json.Marshal(map[string]any{"Replace": map[string]string{filepath.Join(request.Dir, "zz_corbel_prover.go"): source}})
	if err = cmp.Or(err, os.WriteFile(source, []byte(proverSource), 0o600), os.WriteFile(overlay, replaced, 0o600)); err != nil {
		return verdict, err
	}
	if verdict.Problems, err = compile(ctx, request.Dir, program, "-overlay", overlay); err != nil || verdict.Problems != nil {
		return verdict, err
	}
	return ask(exec.CommandContext(ctx, program), request, scratch)
}

// compile builds the main package in dir, or returns the mistakes in its module.
func compile(ctx context.Context, dir, program string, flags ...string) (problems []proof.Problem, err error) {
	// -e lists every error, so that one more draft can mend them all. The others only save time.
	flags = append(flags, "-gcflags=./...=-e -N -l -dwarf=false", "-buildvcs=false", "-trimpath=false", "-ldflags=-s -w", "-o", program, ".")
	build := exec.CommandContext(ctx, "go", append([]string{"build"}, flags...)...)
	build.Dir, build.Env = dir, append(os.Environ(), "GOWORK=off", "PWD="+dir)
	output, err := build.CombinedOutput()
	for _, found := range compilerMessage.FindAllStringSubmatch(string(output), -1) {
		if line, _ := strconv.Atoi(found[2]); filepath.IsLocal(found[1]) {
			pos := diag.Pos{File: filepath.Join(dir, found[1]), Line: line}
			problems = append(problems, proof.Problem{Pos: pos, Summary: withoutTexts(found[3]), Message: pos.String() + ": " + withoutTexts(found[3])})
		}
	}
	if err != nil && problems == nil {
		return nil, fmt.Errorf("go build: %w\n%s", err, output)
	}
	return problems, nil
}

// ask runs a program that has the prover in it.
func ask(program *exec.Cmd, request proof.Request, scratch string) (verdict proof.Verdict, err error) {
	request.Reply = filepath.Join(scratch, "verdict.json")
	question, err := json.Marshal(request)
	if err != nil {
		return verdict, err
	}
	program.Dir, program.Stdin = request.Dir, bytes.NewReader(question)
	if output, err := program.CombinedOutput(); err != nil {
		return verdict, fmt.Errorf("the proof could not be made: %w\n%s", err, output)
	}
	reply, err := os.ReadFile(request.Reply)
	if err != nil {
		return verdict, err
	}
	err = json.Unmarshal(reply, &verdict)
	return verdict, err
}

var goText = regexp.MustCompile("\"(\\\\.|[^\"\\\\])*\"|`[^`]*`")

// withoutTexts takes the string literals out of a message of the compiler, since they may be secrets.
func withoutTexts(message string) string { return goText.ReplaceAllString(message, `"…"`) }
