# Corbel generated variables.tf. Change the Go program, not this file.

variable "admin" {
  type    = string
  default = "root"
}

variable "admin_password" {
  type      = string
  sensitive = true
}

variable "east_endpoint" {
  description = "HOST:PORT of the server."
  type        = string
}

variable "west_endpoint" {
  description = "HOST:PORT of the server."
  type        = string
}
