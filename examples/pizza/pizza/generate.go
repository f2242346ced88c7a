package pizza

//go:generate go run github.com/corbel-iac/corbel/cmd/corbel gen ../provider --out .
