# Corbel generated modules/home/variables.tf. Change the Go program, not this file.

variable "name" {
  description = "The value of var.name."
  type        = any
}
