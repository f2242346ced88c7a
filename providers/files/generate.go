package files

//go:generate go run github.com/corbel-iac/corbel/cmd/corbel gen ../internal/files --out .
