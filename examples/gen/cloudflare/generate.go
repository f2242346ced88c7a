package cloudflare

//go:generate go run github.com/corbel-iac/corbel/cmd/corbel gen cloudflare/cloudflare@2.8.0 --out . --no-descriptions --only resource.cloudflare_record
