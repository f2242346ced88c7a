# Corbel generated modules/database/outputs.tf. Change the Go program, not this file.

output "db_instance_endpoint" {
  description = "The value of module.database.aws_db_instance.this.endpoint."
  value       = aws_db_instance.this.endpoint
}

output "db_instance_password" {
  description = "The value of module.database.aws_db_instance.this.password."
  value       = aws_db_instance.this.password
  sensitive   = true
}
