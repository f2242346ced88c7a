# Corbel generated modules/server/main.tf. Change the Go program, not this file.

data "aws_ami" "linux" {
  most_recent = true
  owners      = ["amazon"]

  filter {
    name   = "name"
    values = ["al2023-ami-2023*-x86_64"]
  }
}

resource "aws_instance" "this" {
  ami           = data.aws_ami.linux.id
  instance_type = var.instance_type
  subnet_id     = var.vpc_public_subnet_ids[0]

  tags = {
    Name = "shop"
  }

  vpc_security_group_ids = [var.vpc_internal_security_group_id]

  lifecycle {
    ignore_changes = [ami]
  }
}
