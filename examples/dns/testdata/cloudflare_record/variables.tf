# Corbel generated variables.tf. Change the Go program, not this file.

variable "zone_id" {
  description = "The Cloudflare zone of shop.test."
  type        = string
}
