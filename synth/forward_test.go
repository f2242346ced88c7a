package synth_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/corbel-iac/corbel/examples/gen/aws"
	"github.com/corbel-iac/corbel/infra"
	"github.com/corbel-iac/corbel/synth"
	"github.com/corbel-iac/corbel/synth/synthtest"
)

func TestGroupsThatAdmitEachOtherAreACycle(t *testing.T) {
	admit := func(other *aws.SecurityGroup) aws.SecurityGroup {
		return aws.SecurityGroup{Ingress: infra.ListOf(aws.SecurityGroup_Ingress{SecurityGroups: infra.ListOf(other.ID)})}
	}
	_, err := synth.Synth(func(s *infra.Scope) {
		db := infra.Forward[aws.SecurityGroup](s, "db")
		app := infra.Add(s, "app", admit(db))
		infra.Add(s, "db", admit(app))
	})
	assert.ErrorContains(t, err, "aws_security_group.app refers to aws_security_group.db in ingress")
	assert.ErrorContains(t, err, "aws_security_group.db refers to aws_security_group.app in ingress")
}

func TestRulesOfTheirOwnMendIt(t *testing.T) {
	g := synthtest.Synth(t, func(s *infra.Scope) {
		app, db := infra.Add(s, "app", aws.SecurityGroup{}), infra.Add(s, "db", aws.SecurityGroup{})
		admit := func(to, from *aws.SecurityGroup) aws.VpcSecurityGroupIngressRule {
			return aws.VpcSecurityGroupIngressRule{SecurityGroupID: to.ID, ReferencedSecurityGroupID: from.ID, IPProtocol: infra.Str("-1")}
		}
		infra.Add(s, "app", admit(app, db))
		infra.Add(s, "db", admit(db, app))
	})
	g.AssertParallel("aws_security_group.app", "aws_security_group.db")
}
