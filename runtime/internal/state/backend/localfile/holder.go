package localfile

import (
	"context"
	"os"

	"github.com/corbel-iac/corbel/runtime/internal/state/backend"
)

// Holder asks the system about the lock. To try it instead could turn away a run that wants it just then.
func (b Backend) Holder(ctx context.Context, place backend.Place) (*backend.LockInfo, error) {
	f := b.files(place)
	for {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		file, err := open(f.state(), os.O_RDONLY)
		if err != nil {
			return nil, unlessMissing(err)
		}
		held, err := f.isLocked(file)
		replaced := !isAt(file, f.state())
		switch file.Close(); {
		case held:
			return new(f.holder()), nil
		case err != nil || !replaced:
			return nil, err
		}
	}
}
