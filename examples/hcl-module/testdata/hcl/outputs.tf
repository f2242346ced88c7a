# Corbel generated outputs.tf. Change the Go program, not this file.

output "sale" {
  value = module.preview["sale"].files["index"].path
}
