# Corbel generated variables.tf. Change the Go program, not this file.

variable "instance_type" {
  type    = string
  default = "t3.small"
}
