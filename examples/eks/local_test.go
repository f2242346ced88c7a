//go:build acceptance

package main

import (
	"os"
	"testing"

	"github.com/corbel-iac/corbel/infra"
	"github.com/corbel-iac/corbel/providers/terraform"
	"github.com/corbel-iac/corbel/runtime/cli"
)

// TestMain lets the acceptance suite run this test binary as the program.
func TestMain(m *testing.M) {
	if os.Getenv("LOCAL_API_SERVER") != "" {
		cli.Main(onLocalServer)
	}
	m.Run()
}

// onLocalServer puts a local API server in the place of moto's made-up address.
// Like the real one, it is not known until the cluster exists.
func onLocalServer(s *infra.Scope) {
	cluster, database := Platform(s)
	local := infra.Add(s, "local", terraform.Data{Input: infra.AnyOf(map[string]any{
		"endpoint": os.Getenv("LOCAL_API_SERVER"),
		"ca":       infra.FileBase64(os.Getenv("LOCAL_API_SERVER_CA")),
		"cluster":  cluster.Arn,
	})}).Output
	Workloads(s, cluster.Name, infra.As[infra.String](local.Get("endpoint")), infra.As[infra.String](local.Get("ca")), database)
}
