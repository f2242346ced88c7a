package main

import (
	"log"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/corbel-iac/corbel/internal/testing/bench/shape"
	"github.com/corbel-iac/corbel/internal/testing/lab"
)

// An edit is planned against an API as slow as a real one.
const (
	latency           = 100 * time.Millisecond
	requestsPerSecond = 20
)

// site is what all engines find in a scenario.
type site struct {
	env []string
	// state is nil if nothing exists yet.
	state []byte
	// requests returns how many the cloud has got since it was last called.
	requests func() int
}

func (s scenario) prepareSite(t lab.T) site {
	if !slices.Contains([]shape.Kind{shape.AWS, shape.Subnets, shape.Aliases}, s.Kind) {
		return site{env: []string{s.Environ()}, requests: func() int { return 0 }}
	}
	meter := lab.StartMeter(t, lab.StartMoto(t).URL)
	cloud := lab.Moto{URL: meter.URL}.Environ()
	prepared := site{env: slices.Concat(cloud, []string{s.Environ()}), requests: meter.Take}
	if s.Edited {
		s.Edited, s.parallelism = false, 50
		p := prepareCorbel(t, s, slices.Concat(cloud, []string{s.Environ()}))
		made := p.perform(t, s, step{command: "apply", proof: `Apply complete`})
		log.Printf("%s: made the objects in %.0f s", s.name, made.seconds)
		var err error
		prepared.state, err = os.ReadFile(filepath.Join(p.dir, "terraform.tfstate"))
		check(t, err)
		meter.Throttle(latency, requestsPerSecond)
	}
	return prepared
}
