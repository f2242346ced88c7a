package docs_test

import (
	"testing"

	"github.com/corbel-iac/corbel/examples/gen/aws"
	"github.com/corbel-iac/corbel/infra"
	"github.com/corbel-iac/corbel/synth/synthtest"
)

func TestTheManualsPrintedDeclaration(t *testing.T) {
	synthtest.Synth(t, func(s *infra.Scope) {
		mainVpc := infra.Add(s, "main", aws.Vpc{
			CidrBlock:        infra.Str("10.9.0.0/16"),
			EnableDNSSupport: infra.False,
			Tags:             infra.StrMap(map[string]string{"Name": "shop"}),
		})
		infra.Import(s, mainVpc, "vpc-0a1b2c3d")
	}).AssertExists("aws_vpc.main")
}
