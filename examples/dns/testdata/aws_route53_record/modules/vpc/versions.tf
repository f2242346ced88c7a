# Corbel generated modules/vpc/versions.tf. Change the Go program, not this file.

terraform {
  required_providers {
    aws = {
      source = "hashicorp/aws"
    }
  }
}
