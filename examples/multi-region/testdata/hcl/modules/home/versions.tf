# Corbel generated modules/home/versions.tf. Change the Go program, not this file.

terraform {
  required_providers {
    aws = {
      source = "hashicorp/aws"
    }
  }
}
