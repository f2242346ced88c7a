package terraform

//go:generate go run github.com/corbel-iac/corbel/cmd/corbel gen terraform.io/builtin/terraform --out . --no-descriptions --only resource.terraform_data
