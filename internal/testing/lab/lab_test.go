package lab_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/corbel-iac/corbel/internal/testing/lab"
)

type failure struct {
	*testing.T
	message string
}

func (f *failure) Fatalf(format string, args ...any) { f.message = fmt.Sprintf(format, args...) }

func TestAMissingToolFailsTheTest(t *testing.T) {
	t.Setenv("CORBEL_LAB", t.TempDir())
	f := &failure{T: t}
	lab.TofuPath(f)
	assert.Contains(t, f.message, "tofu is missing: run scripts/acceptance")
}
