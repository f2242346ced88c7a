# Corbel generated main.tf. Change the Go program, not this file.

module "home" {
  source = "./modules/home"

  name = var.name
}

module "us-west-2" {
  source = "./modules/us-west-2"

  providers = {
    aws = aws.us-west-2
  }

  name = var.name
}
