# Corbel generated modules/shop/outputs.tf. Change the Go program, not this file.

output "user_plaintext_password" {
  description = "The value of module.shop.mysql_user.this.plaintext_password."
  value       = mysql_user.this.plaintext_password
  sensitive   = true
}
