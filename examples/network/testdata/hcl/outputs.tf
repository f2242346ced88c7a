# Corbel generated outputs.tf. Change the Go program, not this file.

output "server_ip" {
  value = module.server.instance_private_ip
}

output "database_endpoint" {
  value = module.database.db_instance_endpoint
}

output "database_password" {
  value     = module.database.db_instance_password
  sensitive = true
}
