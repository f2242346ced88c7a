# Corbel generated providers.tf. Change the Go program, not this file.

provider "aws" {
  region = "eu-west-1"
}

provider "aws" {
  alias = "us-west-2"

  region = "us-west-2"
}
