# Corbel generated outputs.tf. Change the Go program, not this file.

output "credentials_path" {
  value = "${vault_mount.database.path}/creds/${vault_database_secret_backend_role.reader.name}"
}
