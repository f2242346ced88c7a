package pool

import (
	"os"
	"strconv"

	"github.com/corbel-iac/corbel/internal/diag"
)

const (
	limitVariable = "CORBEL_PROVIDER_PROCESSES"
	// defaultLimit keeps the largest providers to about a gigabyte.
	defaultLimit = 8
)

// Limit is how many configurations of one provider have a process at once.
type Limit struct {
	Processes int
	// Chosen tells that the user has set it, so that it is never raised.
	Chosen bool
}

func readLimit() (Limit, error) {
	text := os.Getenv(limitVariable)
	if text == "" {
		return Limit{Processes: defaultLimit}, nil
	}
	processes, err := strconv.Atoi(text)
	if err != nil || processes < 1 {
		return Limit{}, diag.Errorf(diag.Pos{}, "%s is %q, which is not a whole number of at least 1", limitVariable, text)
	}
	return Limit{processes, true}, nil
}
