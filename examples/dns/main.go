// Dns serves a site over TLS: a certificate, the records that prove its domains,
// and a name for the load balancer. The records are in Cloudflare, or with
// DNS_HOST=route53 in Route 53.
//
// The Route 53 variant is tested against moto. The Cloudflare variant is only
// validated, since that provider cannot be pointed at a local server.
package main

import (
	"os"

	"github.com/corbel-iac/corbel/examples/gen/aws"
	"github.com/corbel-iac/corbel/examples/gen/cloudflare"
	"github.com/corbel-iac/corbel/examples/network/vpc"
	"github.com/corbel-iac/corbel/infra"
	"github.com/corbel-iac/corbel/runtime/cli"
)

const domain = "shop.test"

func main() {
	if os.Getenv("DNS_HOST") == "route53" {
		cli.Main(OnRoute53)
	} else {
		cli.Main(OnCloudflare)
	}
}

// Proof is a record that ACM asks for.
type Proof = aws.AcmCertificate_DomainValidationOptions

// OnCloudflare keeps the records in an existing Cloudflare zone.
func OnCloudflare(s *infra.Scope) {
	zone := infra.Variable(s, "zone_id", infra.Var[infra.String]{Description: "The Cloudflare zone of " + domain + "."})
	balancer, listener := Site(s, func(proofs infra.Map[Proof]) infra.List[infra.String] {
		records := infra.ForEach(s, "proof", proofs, func(_ infra.String, proof Proof) cloudflare.Record {
			return cloudflare.Record{
				ZoneID: zone,
				Name:   proof.ResourceRecordName,
				Type:   proof.ResourceRecordType,
				Value:  infra.TrimSuffix(proof.ResourceRecordValue, "."),
			}
		})
		return infra.Transform(infra.Values(records), func(r cloudflare.Record) infra.String { return r.Hostname })
	})
	infra.Add(s, "www", cloudflare.Record{
		ZoneID: zone,
		Name:   infra.Str("www"),
		Type:   infra.Str("CNAME"),
		Value:  balancer.DNSName,
	}, infra.DependsOn(listener))
}

// OnRoute53 keeps the records in a zone of its own.
func OnRoute53(s *infra.Scope) {
	zone := infra.Add(s, "site", aws.Route53Zone{Name: infra.Str(domain)})
	record := func(name, kind, value infra.String) aws.Route53Record {
		return aws.Route53Record{ZoneID: zone.ZoneID, Name: name, Type: kind, Records: infra.ListOf(value), TTL: infra.Num(120)}
	}
	balancer, listener := Site(s, func(proofs infra.Map[Proof]) infra.List[infra.String] {
		records := infra.ForEach(s, "proof", proofs, func(_ infra.String, proof Proof) aws.Route53Record {
			return record(proof.ResourceRecordName, proof.ResourceRecordType, proof.ResourceRecordValue)
		})
		return infra.Transform(infra.Values(records), func(r aws.Route53Record) infra.String { return r.Fqdn })
	})
	infra.Add(s, "www", record(infra.Str("www."+domain), infra.Str("CNAME"), balancer.DNSName), infra.DependsOn(listener))
}

// Site declares the certificate and the load balancer. publish declares a record for each proof, and returns their host names.
func Site(s *infra.Scope, publish func(infra.Map[Proof]) infra.List[infra.String]) (*aws.Lb, *aws.LbListener) {
	infra.Configure(s, aws.Provider{Region: infra.Str("eu-central-1")})

	// The listener holds on to the certificate, so a new one must exist before the old one goes.
	certificate := infra.Add(s, "site", aws.AcmCertificate{
		DomainName:              infra.Str(domain),
		SubjectAlternativeNames: infra.Strs("www." + domain),
		ValidationMethod:        infra.Str("DNS"),
	}, infra.CreateBeforeDestroy())
	proofs := infra.KeyBy(certificate.DomainValidationOptions, func(proof Proof) infra.String { return proof.DomainName })
	validated := infra.Add(s, "site", aws.AcmCertificateValidation{
		CertificateArn:        certificate.Arn,
		ValidationRecordFqdns: publish(proofs),
	})

	network := vpc.New(s.Module("vpc"), "10.30.0.0/16", []string{"eu-central-1a", "eu-central-1b"}, 443)
	balancer := infra.Add(s, "edge", aws.Lb{
		Name:           infra.Str("edge"),
		Subnets:        network.SubnetIDs,
		SecurityGroups: infra.ListOf(network.SecurityGroupID),
	})
	return balancer, infra.Add(s, "tls", aws.LbListener{
		LoadBalancerArn: balancer.Arn,
		Protocol:        infra.Str("HTTPS"),
		Port:            infra.Num(443),
		CertificateArn:  validated.CertificateArn,
		DefaultAction: infra.ListOf(aws.LbListener_DefaultAction{
			Type: infra.Str("fixed-response"),
			FixedResponse: &aws.LbListener_DefaultAction_FixedResponse{
				ContentType: infra.Str("text/plain"),
				StatusCode:  infra.Str("200"),
				MessageBody: infra.Str("open"),
			},
		}),
	})
}
