# Corbel generated modules/monitoring/modules/east/variables.tf. Change the Go program, not this file.

variable "password_result" {
  description = "The value of module.monitoring.random_password.this.result."
  type        = any
  sensitive   = true
}
