# Corbel generated modules/database/variables.tf. Change the Go program, not this file.

variable "vpc_public_subnet_ids" {
  description = "The value of module.vpc.aws_subnet.public[*].id."
  type        = any
}

variable "vpc_internal_security_group_id" {
  description = "The value of module.vpc.aws_security_group.internal.id."
  type        = any
}
