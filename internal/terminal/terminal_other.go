//go:build !linux && !darwin

package terminal

// Watch has nothing to do on Windows, where all groups share the console.
func (*Guest) Watch(int) (stop func()) { return func() {} }
