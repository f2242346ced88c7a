package main

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/corbel-iac/corbel/internal/testing/bench/shape"
)

func TestTableGivesMediansAndRatios(t *testing.T) {
	s := scenario{"small", shape.Shape{Kind: shape.Tree, Size: 7}, 10, []step{apply}, []engine{corbel, tofu}}
	got := table(s, results{{
		{{9, 1, 30, 0}, {1, 3, 10, 0}, {2, 2, 20, 0}},
		{{5, 4, 100, 0}, {7, 6, 200, 0}},
	}})
	assert.Contains(t, got, "| apply | Corbel | 3 | 2.00 | 1.00–9.00 | 1.00 | 2.00 | 20 |\n")
	assert.Contains(t, got, "| apply | OpenTofu | 2 | 6.00 | 5.00–7.00 | 3.00 | 5.00 | 150 |\n")
}
