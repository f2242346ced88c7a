package main

import (
	"fmt"
	"slices"
	"strings"

	"github.com/corbel-iac/corbel/internal/testing/bench/shape"
)

// table gives medians, and each time as a multiple of the first engine's.
func table(s scenario, all results) string {
	var text strings.Builder
	fmt.Fprintf(&text, "### %s\n\nResources: %d. Parallelism: %d.", s.name, s.Size, s.parallelism)
	if s.Kind == shape.Delays {
		fmt.Fprintf(&text, " Critical path: %.2f s.", s.CriticalPath().Seconds())
	}
	if size := all[0][0][0].stateMB; size > 0 {
		fmt.Fprintf(&text, " State: %.1f MB.", size)
	}
	text.WriteString("\n\n| Command | Engine | Runs | Time (s) | Range (s) | Ratio | CPU (s) | Engine (MB) | All, private (MB) | Requests |\n" +
		"|---|---|--:|--:|--:|--:|--:|--:|--:|--:|\n")
	for i, step := range s.steps {
		first := median(sorted(all[i][0], func(s sample) float64 { return s.seconds }))
		for j, samples := range all[i] {
			times := sorted(samples, func(s sample) float64 { return s.seconds })
			fmt.Fprintf(&text, "| %s | %s | %d | %.2f | %.2f–%.2f | %.2f | %.2f | %.0f | %.0f | %.0f |\n",
				step.name, s.engines[j].name, len(times), median(times), times[0], times[len(times)-1], median(times)/first,
				median(sorted(samples, func(s sample) float64 { return s.cpuSeconds })),
				median(sorted(samples, func(s sample) float64 { return s.engine })),
				median(sorted(samples, func(s sample) float64 { return s.private })),
				median(sorted(samples, func(s sample) float64 { return float64(s.requests) })))
		}
	}
	return text.String()
}

func sorted(samples []sample, of func(sample) float64) []float64 {
	values := make([]float64, len(samples))
	for i, s := range samples {
		values[i] = of(s)
	}
	slices.Sort(values)
	return values
}

func median(sorted []float64) float64 { return (sorted[(len(sorted)-1)/2] + sorted[len(sorted)/2]) / 2 }
