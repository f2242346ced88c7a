package random

//go:generate go run github.com/corbel-iac/corbel/cmd/corbel gen hashicorp/random@3.9.0 --out . --no-descriptions
