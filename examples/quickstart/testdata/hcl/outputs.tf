# Corbel generated outputs.tf. Change the Go program, not this file.

output "checksums" {
  value = files_file.sums.full_path
}
