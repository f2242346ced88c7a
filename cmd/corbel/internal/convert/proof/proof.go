// Package proof compares the graph of a program with that of a Terraform configuration.
//
// It evaluates nothing, so its verdict holds for all values of the variables, and for any state.
// Two expressions are equivalent if they are the same tree, or become so by the rules in normal.go
// and match.go. Each rule keeps the value wherever the original has one. What no rule covers is a difference.
package proof

import (
	"encoding/json"
	"io"
	"os"
	"slices"

	"github.com/corbel-iac/corbel/infra"
	"github.com/corbel-iac/corbel/internal/diag"
	"github.com/corbel-iac/corbel/internal/frontend/golang"
	"github.com/corbel-iac/corbel/internal/program/link"
)

// Request is what the process of a converted program is asked.
type Request struct {
	Origin
	// Dir is the program's working directory, and Reply the file for the Verdict.
	Dir, Reply string
	Schemas    Schemas
}

// Verdict has neither Problems nor Differences if the program is equivalent.
type Verdict struct {
	// Problems are the mistakes that kept the program from having a graph.
	Problems    []Problem
	Differences []Difference
}

// Problem is a mistake on a line of Go or HCL.
type Problem struct {
	Pos diag.Pos
	// Message is the whole of it, and starts with the place.
	Summary, Message string
}

// Difference is one way in which the program is not the configuration.
type Difference struct {
	// Address is a node's ID, or a word such as "backend" for what has no node.
	Address string
	// Part is an argument's path, or the name of a setting. It is empty if one side lacks the whole declaration.
	Part string
	// HCL and Go show the two sides, without secrets. Where a side has nothing, it is empty.
	HCL, Go       string
	HCLPos, GoPos diag.Pos
	// Marks tells that only the program marks a value as sensitive.
	Marks bool
}

// Equivalent reports whether the proof holds.
func (v Verdict) Equivalent() bool { return len(v.Problems)+len(v.Differences) == 0 }

// Serve answers one Request.
func Serve(declare func(*infra.Scope), from io.Reader) error {
	var request Request
	if err := json.NewDecoder(from).Decode(&request); err != nil {
		return err
	}
	verdict, err := Prove(declare, request)
	if err != nil {
		return err
	}
	reply, err := json.Marshal(verdict)
	if err != nil {
		return err
	}
	return os.WriteFile(request.Reply, reply, 0o600)
}

// Prove runs the program, loads the configuration, and compares them.
func Prove(declare func(*infra.Scope), request Request) (Verdict, error) {
	original, err := request.Load()
	if err != nil {
		return Verdict{}, err
	}
	result := golang.Run(func(root *golang.Scope) { declare((*infra.Scope)(root)) }, request.inputs(request.Dir))
	problems := result.Problems
	if result.Whole {
		linking, _ := link.Graph(result.Config)
		problems = slices.Concat(problems, linking)
	}
	var verdict Verdict
	for _, problem := range problems.Only(diag.Error) {
		verdict.Problems = append(verdict.Problems, Problem{problem.Pos, problem.Summary, problem.Error()})
	}
	if verdict.Problems == nil {
		verdict.Differences = compare(original, result.Config, request.Schemas)
	}
	return verdict, nil
}
