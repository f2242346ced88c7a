# Corbel generated providers.tf. Change the Go program, not this file.

provider "files" {
  root = "out"
}

provider "files" {
  alias = "staging"

  root = "out/staging"
}

provider "files" {
  alias = "production"

  root = "out/production"
}
