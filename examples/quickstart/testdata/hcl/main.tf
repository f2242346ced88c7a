# Corbel generated main.tf. Change the Go program, not this file.

module "staging" {
  source = "./modules/staging"

  providers = {
    files = files.staging
  }
}

module "production" {
  source = "./modules/production"

  providers = {
    files = files.production
  }
}

resource "files_file" "sums" {
  content = join("", [
    "${module.staging.page_file_checksum}  ${module.staging.page_file_full_path}\n",
    "${module.production.page_file_checksum}  ${module.production.page_file_full_path}\n",
  ])

  path = "SHA256SUMS"
}
