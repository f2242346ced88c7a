package main

import (
	"log"
	"os"
	"path/filepath"
	"time"

	"github.com/corbel-iac/corbel/internal/testing/bench/shape"
	"github.com/corbel-iac/corbel/internal/testing/lab"
)

// step is a command, and what it must print to show that it did all its work.
type step struct {
	name, command string
	// proof is a regular expression, in which SIZE stands for the number of resources.
	proof string
}

var (
	apply     = step{"apply", "apply", `\bSIZE added`}
	firstPlan = step{"plan", "plan", `\bSIZE to add`}
	editPlan  = step{"plan", "plan", `\b0 to add, 1 to change, 0 to destroy`}
	emptyPlan = step{"empty plan", "plan", `No changes`}
	destroy   = step{"destroy", "destroy", `\bSIZE destroyed`}
	lifecycle = []step{apply, emptyPlan, destroy}
)

type scenario struct {
	name string
	shape.Shape
	parallelism int
	steps       []step
	engines     []engine
}

var scenarios = []scenario{
	{"throttled", shape.Shape{Kind: shape.Subnets, Size: 500, Edited: true}, 10, []step{editPlan}, []engine{corbel, changedCorbel, bulkCorbel, tofu}},
	{"aliases-30", shape.Shape{Kind: shape.Aliases, Size: 30}, 10, []step{firstPlan}, []engine{corbel, baseline, tofu}},
	// With a process for each alias, the others would need some 13 GB.
	{"aliases-100", shape.Shape{Kind: shape.Aliases, Size: 100}, 10, []step{firstPlan}, []engine{corbel}},
	{"tree-1000", shape.Shape{Kind: shape.Tree, Size: 1000}, 10, lifecycle, []engine{corbel, floor, plainCorbel, tofu, quietTofu, terraform}},
	// Terraform's apply grows with the square of the size.
	{"tree-10000", shape.Shape{Kind: shape.Tree, Size: 10_000}, 10, lifecycle, []engine{corbel, floor, baseline, plainCorbel, tofu, quietTofu}},
	{"free-10000", shape.Shape{Kind: shape.Free, Size: 10_000}, 10, lifecycle, []engine{corbel}},
	{"free-100000", shape.Shape{Kind: shape.Free, Size: 100_000}, 10, lifecycle, []engine{corbel}},
	{"chain-500", shape.Shape{Kind: shape.Chain, Size: 500}, 10, lifecycle, []engine{corbel, floor}},
	{"chain-2000", shape.Shape{Kind: shape.Chain, Size: 2000}, 10, lifecycle, []engine{corbel, floor}},
	{"delays", shape.Shape{Kind: shape.Delays, Size: 300}, 300, []step{apply}, []engine{corbel, floor, tofu, quietTofu}},
	{"aws", shape.Shape{Kind: shape.AWS, Size: 2}, 10, []step{firstPlan}, []engine{corbel, floor, tofu, quietTofu, terraform}},
	{"edit", shape.Shape{Size: 5}, 10, []step{firstPlan}, []engine{goRun}},
}

// results holds the samples of each run, by step and then by engine.
type results [][][]sample

// effort is how often to repeat a scenario.
type effort struct {
	runs int
	// limit, unless zero, is the time after which an engine gets no more turns.
	limit time.Duration
}

// measure has the engines take turns, so that a change in the machine's speed hits them alike.
func (s scenario) measure(t lab.T, effort effort) results {
	site := s.prepareSite(t)
	all := make(results, len(s.steps))
	for i := range all {
		all[i] = make([][]sample, len(s.engines))
	}
	places := make([]place, len(s.engines))
	for i, e := range s.engines {
		places[i] = e.prepare(t, s, site.env)
	}
	spent := make([]float64, len(places))
	for range effort.runs {
		for i, p := range places {
			if effort.limit > 0 && spent[i] > effort.limit.Seconds() {
				continue
			}
			p.reset(t, site.state)
			for j, step := range s.steps {
				site.requests()
				got := p.perform(t, s, step)
				got.requests = site.requests()
				log.Printf("%s, %s, %s: %.2f s, CPU %.2f s, %.0f MB", s.name, step.name, s.engines[i].name, got.seconds, got.cpuSeconds, got.engine)
				all[j][i] = append(all[j][i], got)
				spent[i] += got.seconds
			}
		}
	}
	return all
}

// reset returns to a state, or else to a stack that has never been applied.
func (p place) reset(t lab.T, state []byte) {
	states, err := filepath.Glob(filepath.Join(p.dir, "*state*"))
	check(t, err)
	// Corbel stops if a state that the directory remembers is gone.
	for _, path := range append(states, filepath.Join(p.dir, ".terraform", "corbel", "backend-default.json")) {
		check(t, os.RemoveAll(path))
	}
	if state != nil {
		check(t, os.WriteFile(filepath.Join(p.dir, "terraform.tfstate"), state, 0o600))
	}
	if p.edit != nil {
		p.edit()
	}
}
