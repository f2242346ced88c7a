package gen_test

import (
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

var catalogue = []string{"acme_vpc", "data.acme_vpc", "acme_s3_bucket", "acme_s3_object", "data.acme_s3_object", "acme_s3-bucket"}

func TestOnlySelectsWithoutChangingAnything(t *testing.T) {
	all := contents(t, write(t, acmeNamed(catalogue...)))
	for patterns, want := range map[string][]string{
		"acme_vpc":                    {"acme_vpc", "data.acme_vpc"},
		"resource.acme_vpc":           {"acme_vpc"},
		"data.*":                      {"data.acme_vpc", "data.acme_s3_object"},
		"acme_s3_*":                   {"acme_s3_bucket", "acme_s3_object", "data.acme_s3_object"},
		"acme_s3-bucket":              {"acme_s3-bucket"},
		"data.acme_vpc, *_vpc ,*_?pc": {"acme_vpc", "data.acme_vpc"},
	} {
		b := acmeNamed(catalogue...)
		b.Only = strings.Split(patterns, ",")
		assert.ElementsMatch(t, want, slices.Collect(maps.Keys(compile(t, b).topLevel())), patterns)
		assert.Subset(t, all, contents(t, write(t, b)), patterns)
	}
}

func TestOnlyReportsEveryBadPattern(t *testing.T) {
	b := acmeNamed(catalogue...)
	b.Only = []string{"acme_vpc", "acme_vcp", "S3Object", "data.acme_s3_bucket", "acme_[", ""}
	dir := filepath.Join(t.TempDir(), "acme")
	_, err := b.Write(dir)
	for _, want := range []string{
		`"acme_vcp" matches no resource or data source; the nearest names are acme_vpc, data.acme_vpc`,
		`"S3Object" matches no resource or data source; the nearest names are acme_s3_object`,
		`"data.acme_s3_bucket" matches no data source; the nearest names are acme_s3_bucket`,
		`"acme_[" is not a pattern`,
		`"" is not a pattern`,
	} {
		assert.ErrorContains(t, err, want)
	}
	assert.NoDirExists(t, dir)
}
