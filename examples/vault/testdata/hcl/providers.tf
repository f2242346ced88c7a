# Corbel generated providers.tf. Change the Go program, not this file.

provider "aws" {
  region = "eu-north-1"
}
