package s3

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
)

func TestBadSettings(t *testing.T) {
	for cause, c := range map[string]Config{
		"needs a Bucket and a Key": {Bucket: "b"},
		"bare name":                {Bucket: "s3://b", Key: "k"},
		`Key, "/k"`:                {Bucket: "b", Key: "/k"},
		`Key, "a//k"`:              {Bucket: "b", Key: "a//k"},
		"WorkspaceKeyPrefix":       {Bucket: "b", Key: "k", WorkspaceKeyPrefix: "env/"},
		"http or https URL":        {Bucket: "b", Key: "k", Endpoint: "localhost:9000"},
		"without credentials":      {Bucket: "b", Key: "k", Endpoint: "https://id:hunter2@localhost"},
		"at least a second":        {Bucket: "b", Key: "k", Lease: 60 * time.Nanosecond},
	} {
		if err := bucket(c).Check(); assert.ErrorContains(t, err, cause) {
			assert.NotContains(t, err.Error(), "hunter2")
		}
	}
}

func TestBlockHasNoCredentials(t *testing.T) {
	kind, arguments := bucket{Bucket: "b", Key: "k", Endpoint: "https://id:hunter2@localhost"}.Block()
	var names []string
	for _, argument := range arguments {
		names = append(names, argument.Name)
	}
	assert.Equal(t, "s3", kind)
	assert.Equal(t, []string{"bucket", "key", "use_lockfile"}, names)
}

func TestACustomerKeyIsNotPassedOver(t *testing.T) {
	t.Setenv("AWS_SSE_CUSTOMER_KEY", "hunter2")
	_, err := bucket{Bucket: "b", Key: "k"}.settings(t.Context())
	if assert.ErrorContains(t, err, "AWS_SSE_CUSTOMER_KEY is set") {
		assert.NotContains(t, err.Error(), "hunter2")
	}
}
