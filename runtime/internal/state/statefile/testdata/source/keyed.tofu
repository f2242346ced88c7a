locals { regions = toset(["east", "west"]) }

provider "null" {
  alias    = "by_region"
  for_each = local.regions
}

resource "null_resource" "regional" {
  for_each = { for region in local.regions : region => region }
  provider = null.by_region[each.key]
}
