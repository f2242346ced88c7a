package lab

// CITools returns the directory with actionlint, shellcheck, conftest and jq.
func CITools(t T) string {
	t.Helper()
	return tool(t, "ci/bin")
}
