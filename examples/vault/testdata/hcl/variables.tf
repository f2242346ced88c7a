# Corbel generated variables.tf. Change the Go program, not this file.

variable "verify_connection" {
  description = "Whether Vault tries the database's login at once."
  type        = bool
  default     = true
}

variable "password_version" {
  description = "Raise it to give the owner a new password."
  type        = number
  default     = 1
}
