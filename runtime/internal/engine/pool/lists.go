package pool

import (
	"slices"

	"github.com/hashicorp/go-version"

	"github.com/corbel-iac/corbel/internal/addrs"
)

// A list may leave out what a read sees, as that of aws_iam_role does with tags, or may read each object itself.
// So a type is here only if an acceptance test shows that its list sees all drift and saves requests.
var (
	aws         = addrs.Source{Namespace: "hashicorp", Type: "aws"}
	awsVersions = version.MustConstraints(version.NewConstraint("~> 6.46"))
	awsLists    = []string{
		"aws_internet_gateway", "aws_kms_alias", "aws_subnet", "aws_vpc_security_group_egress_rule", "aws_vpc_security_group_ingress_rule",
	}
)

// ListStandsForReads reports whether a type's list, if it has one, can be trusted to show what a read would.
func (p *Package) ListStandsForReads(typeName string) bool {
	if p.inProcess != nil {
		return true
	}
	if !p.Source.Matches(aws) || !slices.Contains(awsLists, typeName) {
		return false
	}
	installed, err := version.NewVersion(p.Version)
	return err == nil && awsVersions.Check(installed)
}
