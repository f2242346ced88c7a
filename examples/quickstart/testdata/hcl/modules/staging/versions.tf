# Corbel generated modules/staging/versions.tf. Change the Go program, not this file.

terraform {
  required_providers {
    files = {
      source = "registry.opentofu.org/corbel-iac/files"
    }
  }
}
