package synth

import "github.com/corbel-iac/corbel/internal/frontend/golang"

// Option says what a program is run for. The zero Option does nothing.
type Option golang.Option

// Workspace names the workspace that the program sees, in place of "default".
func Workspace(name string) Option {
	return Option(golang.Set(func(in *golang.Inputs) { in.Workspace = name }))
}

// Dir is where the program's relative paths start, in place of the current directory.
func Dir(path string) Option {
	return Option(golang.Set(func(in *golang.Inputs) { in.Dir = path }))
}

// Settings gives the program's settings their values. It passes over those of variables,
// which play no part in synth. Neither the environment nor variable files are read.
func Settings(values map[string]any) Option {
	return Option(golang.Set(func(in *golang.Inputs) { in.Values = values }))
}

func inputsOf(options []Option) (inputs golang.Inputs) {
	for _, option := range options {
		golang.Option(option).ApplyTo(&inputs)
	}
	return inputs
}
