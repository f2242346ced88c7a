package infra

// Workspace returns the workspace of this run, however it was chosen. It is "default" if none was.
func (s *Scope) Workspace() string { return s.open().Workspace() }

// Setting declares an input in the root scope, and returns its value as plain Go, so that it
// can choose the backend, an option, or whether a module exists. The value comes from
// where a [Variable]'s does, and must be given. It is not hidden, so a secret is a Variable.
//
// T is a string, number or bool, a [time.Duration], a type that is encoded as text, or a
// slice, map, struct or pointer of those. Fields are named in snake case, or by a corbel or
// json tag. They are optional unless they are tagged `corbel:",required"`.
func Setting[T any](s *Scope, name, description string) (value T) {
	s.open().Setting(name, description, true, &value)
	return value
}

// SettingOr is [Setting] with a default. The fields that a given struct leaves out keep the default's values.
func SettingOr[T any](s *Scope, name string, fallback T, description string) T {
	s.open().Setting(name, description, false, &fallback)
	return fallback
}
