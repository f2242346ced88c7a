package local

//go:generate go run github.com/corbel-iac/corbel/cmd/corbel gen hashicorp/local@2.9.0 --out . --no-descriptions
