# Corbel generated modules/us-west-2/variables.tf. Change the Go program, not this file.

variable "name" {
  description = "The value of var.name."
  type        = any
}
