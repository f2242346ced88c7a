package main

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/corbel-iac/corbel/internal/testing/bench/shape"
)

func TestTableGivesMediansAndRatios(t *testing.T) {
	s := scenario{"small", shape.Shape{Kind: shape.Tree, Size: 7}, 10, []step{apply}, []engine{corbel, tofu}}
	run := func(seconds, cpu, megabytes float64) sample {
		return sample{seconds: seconds, cpuSeconds: cpu, memory: memory{megabytes, 2 * megabytes}, requests: 8}
	}
	got := table(s, results{{
		{run(9, 1, 30), run(1, 3, 10), run(2, 2, 20)},
		{run(5, 4, 100), run(7, 6, 200)},
	}})
	assert.Contains(t, got, "| apply | Corbel | 3 | 2.00 | 1.00–9.00 | 1.00 | 2.00 | 20 | 40 | 8 |\n")
	assert.Contains(t, got, "| apply | OpenTofu | 2 | 6.00 | 5.00–7.00 | 3.00 | 5.00 | 150 | 300 | 8 |\n")
}
