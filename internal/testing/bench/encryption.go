package main

import (
	"fmt"
	"slices"

	"github.com/corbel-iac/corbel/internal/testing/bench/shape"
	"github.com/corbel-iac/corbel/internal/testing/lab"
)

func init() {
	// The cheapest derivation that is allowed leaves mostly the cost of encrypting.
	engines := []engine{corbel, encrypted("Encrypted, quick key", `"iterations": 200000, "hash_function": "sha256",`), encrypted("Encrypted", "")}
	scenarios = append(scenarios,
		scenario{name: "encrypted-tree-10000", Shape: shape.Shape{Kind: shape.Tree, Size: 10_000}, parallelism: 10, steps: lifecycle, engines: engines},
		scenario{name: "encrypted-free-10000", Shape: shape.Shape{Kind: shape.Free, Size: 10_000}, parallelism: 10, steps: lifecycle, engines: engines},
		// Here the difference is all derivation.
		scenario{name: "encrypted-free-1", Shape: shape.Shape{Kind: shape.Free, Size: 1}, parallelism: 10, steps: lifecycle, engines: engines})
}

func encrypted(name, derivation string) engine {
	setting := fmt.Sprintf(`TF_ENCRYPTION={"key_provider": {"pbkdf2": {"main": {%s "passphrase": "that of the benchmark"}}},
		"method": {"aes_gcm": {"main": {"keys": "${key_provider.pbkdf2.main}"}}}, "state": {"method": "method.aes_gcm.main"}}`, derivation)
	return engine{name: name, prepare: func(t lab.T, s scenario, env []string) place {
		return prepareCorbel(t, s, append(slices.Clone(env), setting))
	}}
}
