package kubernetes

//go:generate go run github.com/corbel-iac/corbel/cmd/corbel gen hashicorp/kubernetes@3.1.0 --out . --no-descriptions --only resource.kubernetes_config_map_v1,resource.kubernetes_manifest,resource.kubernetes_namespace_v1
