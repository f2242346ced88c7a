# Corbel generated modules/staging/outputs.tf. Change the Go program, not this file.

output "page_file_checksum" {
  description = "The value of module.staging.files_file.page.checksum."
  value       = files_file.page.checksum
}

output "page_file_full_path" {
  description = "The value of module.staging.files_file.page.full_path."
  value       = files_file.page.full_path
}
