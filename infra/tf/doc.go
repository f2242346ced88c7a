// Package tf runs existing Terraform code as part of a program. The HCL is read as OpenTofu 1.11
// reads it, and becomes part of the same graph as the Go around it, on Corbel's own engine.
package tf
