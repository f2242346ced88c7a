# Corbel generated main.tf. Change the Go program, not this file.

resource "random_password" "owner" {
  length  = 24
  special = false
}

resource "aws_db_instance" "stock" {
  allocated_storage   = 20
  db_name             = "stock"
  engine              = "postgres"
  identifier          = "stock"
  instance_class      = "db.t4g.micro"
  password            = random_password.owner.result
  skip_final_snapshot = true
  username            = "owner"
}

resource "vault_mount" "database" {
  path = "stock-db"
  type = "database"
}

resource "vault_database_secret_backend_connection" "stock" {
  allowed_roles     = ["reader"]
  backend           = vault_mount.database.path
  name              = "stock"
  verify_connection = var.verify_connection

  postgresql {
    connection_url = "postgres://{{username}}:{{password}}@${aws_db_instance.stock.endpoint}/${aws_db_instance.stock.db_name}"
    password       = random_password.owner.result
    username       = aws_db_instance.stock.username
  }
}

resource "vault_database_secret_backend_role" "reader" {
  backend = vault_mount.database.path

  creation_statements = [
    "CREATE ROLE \"{{name}}\" LOGIN PASSWORD '{{password}}' VALID UNTIL '{{expiration}}';",
    "GRANT pg_read_all_data TO \"{{name}}\";",
  ]

  db_name = vault_database_secret_backend_connection.stock.name
  name    = "reader"
}
