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
	// -e lists every error, so that one more attempt can mend them all.
	build := exec.CommandContext(ctx, "go", "build", "-overlay", overlay, "-buildvcs=false", "-trimpath=false", "-gcflags=./...=-e", "-ldflags=-s -w", "-o", program, ".")
	build.Dir, build.Env = request.Dir, append(os.Environ(), "GOWORK=off", "PWD="+request.Dir)
	if output, err := build.CombinedOutput(); err != nil {
		for _, found := range compilerMessage.FindAllStringSubmatch(string(output), -1) {
			line, _ := strconv.Atoi(found[2])
			if filepath.IsLocal(found[1]) {
				pos := diag.Pos{File: filepath.Join(request.Dir, found[1]), Line: line}
				verdict.Problems = append(verdict.Problems, proof.Problem{Pos: pos, Message: pos.String() + ": " + withoutTexts(found[3])})
			}
		}
		if verdict.Problems == nil {
			return verdict, fmt.Errorf("go build: %w\n%s", err, output)
		}
		return verdict, nil
	}
	request.Reply = filepath.Join(scratch, "verdict.json")
	question, err := json.Marshal(request)
	if err != nil {
		return verdict, err
	}
	run := exec.CommandContext(ctx, program)
	run.Dir, run.Stdin = request.Dir, bytes.NewReader(question)
	if output, err := run.CombinedOutput(); err != nil {
		return verdict, fmt.Errorf("the proof could not be made: %w\n%s", err, output)
	}
	reply, err := os.ReadFile(request.Reply)
	if err != nil {
		return verdict, err
	}
	return verdict, json.Unmarshal(reply, &verdict)
}

var goText = regexp.MustCompile("\"(\\\\.|[^\"\\\\])*\"|`[^`]*`")

// withoutTexts takes the string literals out of a message of the compiler, since they may be secrets.
func withoutTexts(message string) string { return goText.ReplaceAllString(message, `"…"`) }
