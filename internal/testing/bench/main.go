// Bench runs Corbel, OpenTofu, Terraform and a bare provider client side by side,
// on the same provider binaries, and prints a Markdown table for each scenario.
//
//	scripts/install-tools
//	go run ./internal/testing/bench [-runs 3] [-limit 1m] [-size N] [-scenarios REGEXP] [-engines REGEXP] [-baseline PROGRAM]
package main

import (
	"cmp"
	"flag"
	"fmt"
	"log"
	"os"
	"regexp"
	"slices"

	"github.com/corbel-iac/corbel/internal/testing/lab"
)

var baselineProgram = flag.String("baseline", "", "also run the `program` at this absolute path: the package stack, built with another version of Corbel")

type command struct {
	t                  lab.T
	effort             effort
	size               int
	scenarios, engines regexp.Regexp
}

func main() {
	c := &command{}
	flag.IntVar(&c.effort.runs, "runs", 3, "how many runs each median is taken of")
	flag.DurationVar(&c.effort.limit, "limit", 0, "stop repeating an engine that has spent this long on a scenario (default never)")
	flag.IntVar(&c.size, "size", 0, "give each scenario this many resources, in place of its own number")
	flag.TextVar(&c.scenarios, "scenarios", regexp.MustCompile(""), "run only the scenarios that match this `regexp`")
	flag.TextVar(&c.engines, "engines", regexp.MustCompile(""), "run only the engines that match this `regexp`")
	flag.Parse()
	if c.effort.runs < 1 || c.size < 0 || flag.NArg() > 0 {
		flag.Usage()
		os.Exit(2)
	}
	log.SetFlags(0)
	os.Exit(lab.Main(c, func(t lab.T) { c.t = t }))
}

// Run returns the exit code.
func (c *command) Run() int {
	var names []string
	ran := false
	for _, s := range scenarios {
		names, s.Size = append(names, s.name), cmp.Or(c.size, s.Size)
		s.engines = slices.DeleteFunc(slices.Clone(s.engines), func(e engine) bool {
			return !c.engines.MatchString(e.name) || e.optional != nil && !e.optional()
		})
		if c.scenarios.MatchString(s.name) && len(s.engines) > 0 {
			fmt.Println(table(s, s.measure(c.t, c.effort)))
			ran = true
		}
	}
	if !ran {
		log.Printf("No scenario and engine match. The scenarios are %v.", names)
		return 2
	}
	return 0
}

func check(t lab.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatalf("bench: %v", err)
	}
}

func tempDir(t lab.T) string {
	dir, err := os.MkdirTemp("", "corbel-bench-")
	check(t, err)
	t.Cleanup(func() { _ = os.RemoveAll(dir) })
	return dir
}
