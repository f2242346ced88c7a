package mysql

//go:generate go run github.com/corbel-iac/corbel/cmd/corbel gen ../internal/mysql --out .
