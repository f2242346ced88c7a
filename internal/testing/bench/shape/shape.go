// Package shape describes the benchmark's stacks, for the Corbel program and the floor alike.
package shape

import (
	"fmt"
	"math/rand/v2"
	"os"
	"time"
)

// Kind is what a stack is made of.
type Kind string

// The kinds of stack.
const (
	// Tree is null_resource in a tree of fan-out 10.
	Tree Kind = "tree"
	// Chain is null_resource, each depending on the one before.
	Chain Kind = "chain"
	// Free is a Tree of terraform_data, which needs no provider process.
	Free Kind = "free"
	// Delays is time_sleep in a random tree.
	Delays Kind = "delays"
	// AWS is a VPC and a subnet.
	AWS Kind = "aws"
	// Subnets is a VPC and up to 1,024 subnets.
	Subnets Kind = "subnets"
	// Aliases is configurations of the AWS provider, with a VPC each.
	Aliases Kind = "aliases"
)

// Shape is a stack of resources numbered from 0. Outside AWS, each but the first refers to the ID of an earlier one.
type Shape struct {
	Kind Kind
	Size int
	// Edited adds a tag to one of the Subnets.
	Edited bool
}

const variable = "CORBEL_BENCH_SHAPE"

// Environ is the environment entry that FromEnvironment reads.
func (s Shape) Environ() string {
	return fmt.Sprintf("%s=%s %d %t", variable, s.Kind, s.Size, s.Edited)
}

// FromEnvironment ends the process if it was given no shape.
func FromEnvironment() Shape {
	var s Shape
	if _, err := fmt.Sscan(os.Getenv(variable), &s.Kind, &s.Size, &s.Edited); err != nil {
		fmt.Fprintf(os.Stderr, "Set %s to a kind, a size and whether to edit, such as \"tree 1000 false\".\n", variable)
		os.Exit(1)
	}
	return s
}

// Parent is the resource that resource i, which is not the first, refers to.
func (s Shape) Parent(i int) int {
	switch s.Kind {
	case Chain:
		return i - 1
	case Delays:
		return rand.New(rand.NewPCG(1, uint64(i))).IntN(i)
	default:
		return (i - 1) / 10
	}
}

// Delay is how long resource i of Delays takes to create: 3 s for one in ten, otherwise from 10 ms to 1 s.
func Delay(i int) time.Duration {
	random := rand.New(rand.NewPCG(2, uint64(i)))
	if random.IntN(10) == 0 {
		return 3 * time.Second
	}
	return time.Duration(10+random.IntN(991)) * time.Millisecond
}

// CriticalPath is the longest sum of delays from the first resource to any other.
func (s Shape) CriticalPath() time.Duration {
	ends := []time.Duration{Delay(0)}
	longest := ends[0]
	for i := 1; i < s.Size; i++ {
		ends = append(ends, ends[s.Parent(i)]+Delay(i))
		longest = max(longest, ends[i])
	}
	return longest
}
