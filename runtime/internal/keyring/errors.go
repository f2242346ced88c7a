package keyring

import (
	"errors"
	"fmt"
)

// Refusal is a file that the ring does not open, although its keys could be had. Its text completes a sentence about the file.
type Refusal struct{ predicate string }

func (r *Refusal) Error() string { return r.predicate }

// The refusals that settings mend.
var (
	ErrPlain = &Refusal{"is not encrypted, although encryption is on"}
	ErrNoKey = &Refusal{"is encrypted, and neither the program nor TF_ENCRYPTION gives a key for it"}
)

// ErrUnavailable is wrapped by the error of a key that cannot be had.
var ErrUnavailable = errors.New("cannot get a key")

// ErrMetadata is wrapped by the error of a Source for metadata that none of its keys could have.
var ErrMetadata = errors.New("its key parameters are not valid")

// About names the file that did not open.
func About(file string, err error) error {
	if _, refused := errors.AsType[*Refusal](err); refused {
		return fmt.Errorf("%s %w", file, err)
	}
	return fmt.Errorf("%s cannot be decrypted: %w", file, err)
}
