# Corbel generated outputs.tf. Change the Go program, not this file.

output "buckets" {
  value = {
    home      = module.home.s3_bucket_bucket
    us-west-2 = module.us-west-2.s3_bucket_bucket
  }
}
