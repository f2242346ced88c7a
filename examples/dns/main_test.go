package main

import (
	"testing"

	"github.com/corbel-iac/corbel/infra"
	"github.com/corbel-iac/corbel/synth/synthtest"
)

func TestRecordsComeBetweenCertificateAndListener(t *testing.T) {
	for record, program := range map[string]func(*infra.Scope){"cloudflare_record": OnCloudflare, "aws_route53_record": OnRoute53} {
		t.Run(record, func(t *testing.T) {
			g := synthtest.Synth(t, program)

			g.AssertEdge(record+".proof", "aws_acm_certificate.site")
			g.AssertEdge("aws_acm_certificate_validation.site", record+".proof")
			g.AssertPath("aws_lb_listener.tls", record+".proof")
			g.AssertEdge(record+".www", "aws_lb_listener.tls")
			g.AssertParallel("aws_lb.edge", "aws_acm_certificate_validation.site")
			g.AssertNoWarnings()
			g.AssertGolden("testdata/" + record)
		})
	}
}
