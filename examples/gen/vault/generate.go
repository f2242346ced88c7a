package vault

//go:generate go run github.com/corbel-iac/corbel/cmd/corbel gen hashicorp/vault@5.9.0 --out . --no-descriptions --only resource.vault_database_secret_backend_connection,resource.vault_database_secret_backend_role,resource.vault_mount
