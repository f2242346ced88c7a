# Corbel generated modules/database/main.tf. Change the Go program, not this file.

resource "random_password" "owner" {
  length  = 24
  special = false
}

resource "aws_db_subnet_group" "this" {
  name       = "shop"
  subnet_ids = var.vpc_public_subnet_ids
}

resource "aws_db_instance" "this" {
  allocated_storage      = 20
  db_subnet_group_name   = aws_db_subnet_group.this.name
  engine                 = "postgres"
  identifier             = "shop"
  instance_class         = "db.t4g.micro"
  password               = random_password.owner.result
  skip_final_snapshot    = true
  username               = "owner"
  vpc_security_group_ids = [var.vpc_internal_security_group_id]
}
