# Corbel generated modules/server/outputs.tf. Change the Go program, not this file.

output "instance_private_ip" {
  description = "The value of module.server.aws_instance.this.private_ip."
  value       = aws_instance.this.private_ip
}
