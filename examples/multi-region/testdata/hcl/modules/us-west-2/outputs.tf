# Corbel generated modules/us-west-2/outputs.tf. Change the Go program, not this file.

output "s3_bucket_bucket" {
  description = "The value of module.us-west-2.aws_s3_bucket.this.bucket."
  value       = aws_s3_bucket.this.bucket
}
