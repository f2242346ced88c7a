# Corbel generated main.tf. Change the Go program, not this file.

ephemeral "random_password" "owner" {
  length  = 24
  special = false
}

resource "vault_mount" "passwords" {
  path = "stock-passwords"
  type = "kv-v2"
}

resource "vault_kv_secret_v2" "owner" {
  data_json_wo = jsonencode({
    password = ephemeral.random_password.owner.result
  })

  data_json_wo_version = var.password_version
  mount                = vault_mount.passwords.path
  name                 = "owner"
}

ephemeral "vault_kv_secret_v2" "owner" {
  mount = vault_kv_secret_v2.owner.mount
  name  = vault_kv_secret_v2.owner.name
}

resource "aws_db_instance" "stock" {
  allocated_storage   = 20
  db_name             = "stock"
  engine              = "postgres"
  identifier          = "stock"
  instance_class      = "db.t4g.micro"
  password_wo         = ephemeral.vault_kv_secret_v2.owner.data["password"]
  password_wo_version = var.password_version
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
    connection_url      = "postgres://{{username}}:{{password}}@${aws_db_instance.stock.endpoint}/${aws_db_instance.stock.db_name}"
    password_wo         = ephemeral.vault_kv_secret_v2.owner.data["password"]
    password_wo_version = var.password_version
    username            = aws_db_instance.stock.username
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
