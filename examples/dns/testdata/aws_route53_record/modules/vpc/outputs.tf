# Corbel generated modules/vpc/outputs.tf. Change the Go program, not this file.

output "internal_security_group_id" {
  description = "The value of module.vpc.aws_security_group.internal.id."
  value       = aws_security_group.internal.id
}

output "public_subnet_ids" {
  description = "The value of module.vpc.aws_subnet.public[*].id."
  value       = aws_subnet.public[*].id
}
