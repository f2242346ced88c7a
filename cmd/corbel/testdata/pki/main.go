package main

import (
	"github.com/corbel-iac/corbel/infra"
	"github.com/corbel-iac/corbel/runtime/cli"

	"example.com/shop/gen/local"
	"example.com/shop/gen/random"
	"example.com/shop/gen/tls"
)

func main() { cli.Main(Stack) }

func Stack(s *infra.Scope) {
	key := tls.PrivateKey{Algorithm: infra.Str("ECDSA"), EcdsaCurve: infra.Str("P256")}
	caKey, serverKey := infra.Add(s, "ca", key), infra.Add(s, "server", key)

	ca := infra.Add(s, "ca", tls.SelfSignedCert{
		PrivateKeyPem:       caKey.PrivateKeyPem,
		IsCaCertificate:     infra.True,
		ValidityPeriodHours: infra.Num(48),
		AllowedUses:         infra.Strs("cert_signing"),
		Subject:             infra.ListOf(tls.SelfSignedCert_Subject{CommonName: infra.Str("Shop CA")}),
	})
	request := infra.Add(s, "server", tls.CertRequest{
		PrivateKeyPem: serverKey.PrivateKeyPem,
		DNSNames:      infra.Strs("shop.example.com"),
	})
	server := infra.Add(s, "server", tls.LocallySignedCert{
		CertRequestPem:      request.CertRequestPem,
		CaCertPem:           ca.CertPem,
		CaPrivateKeyPem:     caKey.PrivateKeyPem,
		ValidityPeriodHours: infra.Num(24),
		AllowedUses:         infra.Strs("digital_signature", "server_auth"),
	})
	password := infra.Add(s, "admin", random.Password{Length: infra.Num(24), Special: infra.False})

	infra.Add(s, "ca", local.File{Filename: infra.Str("out/ca.pem"), Content: ca.CertPem})
	infra.Add(s, "server", local.File{Filename: infra.Str("out/server.pem"), Content: server.CertPem})
	infra.Add(s, "key", local.SensitiveFile{Filename: infra.Str("out/server.key"), Content: serverKey.PrivateKeyPem})
	infra.Add(s, "password", local.File{Filename: infra.Str("out/password"), Content: password.Result})
}
