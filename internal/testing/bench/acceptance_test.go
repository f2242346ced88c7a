//go:build acceptance

package main

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/corbel-iac/corbel/internal/testing/bench/shape"
)

// Each command must print its proof, or measure fails the test.
func TestAcceptanceEachKindOfScenarioRunsInMiniature(t *testing.T) {
	seen := map[shape.Kind]bool{}
	for _, s := range scenarios {
		if seen[s.Kind] {
			continue
		}
		seen[s.Kind] = true
		s.engines = slices.DeleteFunc(slices.Clone(s.engines), func(e engine) bool {
			// The peers run every kind alike, and take many seconds over the AWS provider.
			return e.optional != nil || s.Kind != shape.Tree && (e.name == tofu.name || e.name == quietTofu.name)
		})
		s.Size = min(s.Size, 12)
		if s.Kind == shape.Delays || s.Kind == shape.Aliases || s.Kind == shape.Subnets {
			s.Size = 2
		}
		t.Run(s.name, func(t *testing.T) {
			for _, step := range s.measure(t, effort{runs: 1}) {
				for _, samples := range step {
					assert.Positive(t, samples[0].cpuSeconds)
					if s.Kind == shape.Subnets {
						assert.Positive(t, samples[0].requests)
					}
					if s.Kind == shape.Delays {
						assert.GreaterOrEqual(t, samples[0].seconds, s.CriticalPath().Seconds())
					}
				}
			}
		})
	}
}
