package tls

//go:generate go run github.com/corbel-iac/corbel/cmd/corbel gen hashicorp/tls@4.3.0 --out . --no-descriptions
