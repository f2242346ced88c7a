package main

import (
	"errors"
	"flag"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/corbel-iac/corbel/internal/testing/bench/shape"
	"github.com/corbel-iac/corbel/internal/testing/lab"
)

func init() {
	flag.Func("root", "add the scenario \"root\", which plans a copy of the HCL in DIR against moto, and must find N resources to add (`N:DIR`)", func(text string) error {
		count, dir, found := strings.Cut(text, ":")
		size, err := strconv.Atoi(count)
		if !found || err != nil {
			return errors.New("it is not of the form N:DIR")
		}
		scenarios = append(scenarios, rootScenario(dir, shape.Shape{Kind: shape.AWS, Size: size}))
		return nil
	})
}

func rootScenario(dir string, expected shape.Shape) scenario {
	ours := func(t lab.T, _ scenario, env []string) place {
		return prepareRoot(t, dir, lab.Build(t, "./internal/testing/bench/included"), append(lab.Environ(t), env...))
	}
	theirs := func(more []string) func(lab.T, scenario, []string) place {
		return func(t lab.T, _ scenario, env []string) place {
			// The lab silences providers, which OpenTofu by default does not.
			defaults := lab.Tofu{Mirrors: []string{lab.OpenTofuMirror(t)}, Env: []string{"TF_LOG_SDK="}}.Environ(t)
			return prepareRoot(t, dir, lab.TofuPath(t), slices.Concat(defaults, env, more))
		}
	}
	return scenario{name: "root", Shape: expected, parallelism: 10, steps: []step{firstPlan}, engines: []engine{
		{name: corbel.name, prepare: ours}, {name: tofu.name, prepare: theirs(nil)}, {name: quietTofu.name, prepare: theirs(logsOff)},
	}}
}

// prepareRoot keeps the copy a level down, out of reach of reset.
func prepareRoot(t lab.T, dir, program string, env []string) place {
	p := place{dir: tempDir(t), env: append(env, "AWS_REGION=us-east-1"), line: terraformLine(program, "-chdir=root")}
	check(t, os.CopyFS(filepath.Join(p.dir, "root"), os.DirFS(dir)))
	for _, command := range []string{"init", "validate"} {
		p.run(t, program, "-chdir=root", command)
	}
	return p
}
