package schema

import "regexp"

var credential = regexp.MustCompile(`(^|_)(secret|token|password|passphrase|jwt|credentials|headers|(access|account|api|app|client|private|secret|service)_key)$`)

// NamesCredential reports whether a provider's setting of this name holds one. Many providers, AWS and
// Kubernetes among them, do not flag these, since Terraform shows a provider's settings nowhere.
func NamesCredential(name string) bool { return credential.MatchString(name) }
