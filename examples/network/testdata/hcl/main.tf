# Corbel generated main.tf. Change the Go program, not this file.

module "vpc" {
  source = "./modules/vpc"
}

module "server" {
  source = "./modules/server"

  instance_type                  = var.instance_type
  vpc_public_subnet_ids          = module.vpc.public_subnet_ids
  vpc_internal_security_group_id = module.vpc.internal_security_group_id
}

module "database" {
  source = "./modules/database"

  vpc_public_subnet_ids          = module.vpc.public_subnet_ids
  vpc_internal_security_group_id = module.vpc.internal_security_group_id
}
