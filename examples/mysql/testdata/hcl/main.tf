# Corbel generated main.tf. Change the Go program, not this file.

resource "mysql_database" "scratch" {
  provider = mysql.west

  name = "scratch"
}

module "shop" {
  source = "./modules/shop"

  providers = {
    mysql  = mysql.east
    random = random
  }
}

module "archive" {
  source = "./modules/archive"

  providers = {
    mysql.east = mysql.east
    mysql.west = mysql.west
  }
}

module "monitoring" {
  source = "./modules/monitoring"

  providers = {
    mysql.east = mysql.east
    mysql.west = mysql.west
    random     = random
  }
}
