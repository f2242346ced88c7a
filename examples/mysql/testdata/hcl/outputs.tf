# Corbel generated outputs.tf. Change the Go program, not this file.

output "shop_password" {
  value     = module.shop.user_plaintext_password
  sensitive = true
}
