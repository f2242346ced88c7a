package time

//go:generate go run github.com/corbel-iac/corbel/cmd/corbel gen hashicorp/time@0.14.0 --out . --no-descriptions
