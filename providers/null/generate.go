package null

//go:generate go run github.com/corbel-iac/corbel/cmd/corbel gen hashicorp/null@3.3.0 --out . --no-descriptions
