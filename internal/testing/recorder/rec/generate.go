package rec

//go:generate go run github.com/corbel-iac/corbel/cmd/corbel gen .. --out .
