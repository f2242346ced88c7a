# Corbel generated modules/home/outputs.tf. Change the Go program, not this file.

output "s3_bucket_bucket" {
  description = "The value of module.home.aws_s3_bucket.this.bucket."
  value       = aws_s3_bucket.this.bucket
}
