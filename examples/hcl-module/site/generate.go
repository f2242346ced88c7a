package site

//go:generate go run github.com/corbel-iac/corbel/cmd/corbel gen --module ../modules/site --out .
