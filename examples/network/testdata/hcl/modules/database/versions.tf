# Corbel generated modules/database/versions.tf. Change the Go program, not this file.

terraform {
  required_providers {
    aws = {
      source = "hashicorp/aws"
    }

    random = {
      source = "hashicorp/random"
    }
  }
}
