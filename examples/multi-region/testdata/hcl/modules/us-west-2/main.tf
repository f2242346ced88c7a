# Corbel generated modules/us-west-2/main.tf. Change the Go program, not this file.

resource "aws_s3_bucket" "this" {
  bucket = "${var.name}-us-west-2"
}

resource "aws_s3_bucket_versioning" "this" {
  bucket = aws_s3_bucket.this.id

  versioning_configuration {
    status = "Enabled"
  }
}
