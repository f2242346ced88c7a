package vault

//go:generate go run github.com/corbel-iac/corbel/cmd/corbel gen hashicorp/vault@5.9.0 --out . --no-descriptions --only ephemeral.vault_kv_secret_v2,resource.vault_kv_secret_v2,resource.vault_database_secret_backend_connection,resource.vault_database_secret_backend_role,resource.vault_mount
