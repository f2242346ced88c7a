// Package compat says which release of Terraform's language and formats Corbel stands for.
package compat

// TerraformVersion is what providers are told, and what states and JSON plans carry. Others gate
// features on it. It is the release of OpenTofu that the tests compare Corbel with.
const TerraformVersion = "1.11.5"
