//go:build !unix

package install

// fileIdentity adds nothing here: size and modification time must do.
func fileIdentity(string) string { return "" }
