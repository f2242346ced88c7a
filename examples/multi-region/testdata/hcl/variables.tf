# Corbel generated variables.tf. Change the Go program, not this file.

variable "name" {
  description = "The start of each bucket's name."
  type        = string
  default     = "corbel-ledger"

  validation {
    condition     = length(regexall("^[a-z0-9-]{3,40}$", var.name)) > 0
    error_message = "Use 3 to 40 lower-case letters, digits and hyphens."
  }
}
