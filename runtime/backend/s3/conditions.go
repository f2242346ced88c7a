package s3

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/corbel-iac/corbel/runtime/internal/state/backend/objectstore"
)

func conflicts(err error) bool {
	return hasCode(err, "PreconditionFailed", "ConditionalRequestConflict", "NoSuchKey")
}

// spell gives the value of If-Match.
func (c *client) spell(etag string) *string {
	if c.bareETags {
		etag = strings.Trim(etag, `"`)
	}
	return &etag
}

// ProveConditions finds the form of If-Match that the store takes, and then makes two writes that it must refuse.
func (c *client) ProveConditions(ctx context.Context, key, etag string, content []byte) error {
	_, err := c.Swap(ctx, key, etag, content)
	if c.bareETags = errors.Is(err, objectstore.ErrConflict); c.bareETags {
		_, err = c.Swap(ctx, key, etag, content)
	}
	if errors.Is(err, objectstore.ErrConflict) {
		return unfit("refuses conditional writes whose condition holds (If-Match)")
	}
	if err != nil {
		return err
	}
	for _, wrong := range []struct{ header, etag string }{{"If-None-Match", ""}, {"If-Match", `"` + strings.Repeat("0", 32) + `"`}} {
		if _, err := c.Swap(ctx, key, wrong.etag, content); err == nil {
			return unfit("ignores conditional writes (" + wrong.header + ")")
		} else if !errors.Is(err, objectstore.ErrConflict) {
			return err
		}
	}
	return nil
}

func unfit(fault string) error {
	return fmt.Errorf("this store %s, so it cannot lock a state; upgrade it, or use another backend", fault)
}
