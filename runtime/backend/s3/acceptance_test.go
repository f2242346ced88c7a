//go:build acceptance

package s3

import (
	"crypto/rand"
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	awss3 "github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/aws-sdk-go-v2/service/s3/types"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/corbel-iac/corbel/internal/testing/lab"
	"github.com/corbel-iac/corbel/runtime/internal/state/backend"
	"github.com/corbel-iac/corbel/runtime/internal/state/backend/objectstore"
	"github.com/corbel-iac/corbel/runtime/internal/state/statetest"
)

const key = "stacks/shop one+é.tfstate"

func TestAcceptanceS3(t *testing.T) {
	moto := statetest.StartS3(t)
	statetest.Setenv(t, append(moto.Environ(), "AWS_PROFILE=")...)
	t.Run("contract", func(t *testing.T) {
		statetest.Contract(t, func(t *testing.T) statetest.Subject { return newFixture(t, moto.URL).Subject() })
	})
	t.Run("an endpoint from the environment", func(t *testing.T) { endpointFromEnvironment(newFixture(t, moto.URL)) })
	statetest.ObjectStore(t, func(t *testing.T) statetest.Objects { return newFixture(t, moto.URL).Objects })
	for name, test := range map[string]func(fixture){
		"with OpenTofu":                    withOpenTofu,
		"with OpenTofu and DynamoDB":       withDynamoDB,
		"DynamoDB's lock lapses too":       tableLockLapses,
		"another tool's lock never lapses": foreignLockNeverLapses,
		"unconditional stores are refused": unconditionalStore,
		"ETags without quotes":             bareETags,
		"an access point":                  accessPoint,
		"every object is encrypted":        everyObjectIsEncrypted,
		"a missing bucket is no empty one": missingBucket,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(newFixture(t, moto.URL))
		})
	}
}

// fixture is an empty bucket. Changes to its settings count from then on.
type fixture struct {
	statetest.Objects
	*Config
	api *awss3.Client
}

func newFixture(t *testing.T, server string) fixture {
	c := &Config{Bucket: strings.ToLower(rand.Text()), Key: key, Region: "us-east-1", UsePathStyle: true}
	f := fixture{Config: c, Objects: statetest.Objects{
		T: t, Server: server, ShortestLease: 3 * time.Second, PageSize: "max-keys", WriteRight: "s3:PutObject on " + key + "*",
		Cloud: func(server string, lease time.Duration) objectstore.Cloud {
			b := bucket(*c)
			b.Endpoint, b.Lease = server, lease
			return b
		},
		Deny: func(w http.ResponseWriter) {
			http.Error(w, "<Error><Code>AccessDenied</Code></Error>", http.StatusForbidden)
		},
	}}
	direct, _ := f.Direct()
	f.api = direct.(*client).api
	_, err := f.api.CreateBucket(t.Context(), &awss3.CreateBucketInput{Bucket: &c.Bucket})
	require.NoError(t, err)
	return f
}

func (f fixture) environ() []string { return lab.Moto{URL: f.Server}.Environ() }

func withOpenTofu(f fixture) {
	f.WorkspaceKeyPrefix, f.Encrypt = "work/spaces", true
	statetest.WithOpenTofu(f.T, f.Subject(), f.environ()...)
}

func foreignLockNeverLapses(f fixture) {
	tomorrow := f.Through(func(w http.ResponseWriter, _ *http.Request, pass func(http.ResponseWriter)) {
		w.Header().Set("Date", time.Now().Add(24*time.Hour).UTC().Format(http.TimeFormat))
		pass(w)
	})
	theirs, err := json.Marshal(backend.LockInfo{ID: "theirs", Who: "ci@runner\x1b[2J", Operation: "OperationTypeApply"})
	require.NoError(f, err)
	f.Put(key+".tflock", string(theirs))
	assert.ErrorContains(f, tomorrow.LockError(), "locked by ci@runner [2J (apply, lock ID theirs)")
	require.NoError(f, f.Store().ForceUnlock(f.Context(), "theirs"))

	f.Put(key+".tflock", "not JSON")
	assert.ErrorContains(f, tomorrow.LockError(), `force-unlock "unknown"`)
	require.NoError(f, f.Store().ForceUnlock(f.Context(), "unknown"))

	f.Put(key+".tflock", `{"ID": "dead", "CorbelLeaseSeconds": 3600}`)
	assert.ErrorContains(f, f.LockError(), "lapses")
	require.NoError(f, tomorrow.Begin().Close(), "the store's clock decides")
}

func everyObjectIsEncrypted(f fixture) {
	f.KMSKeyID, f.RoleARN = "alias/state", "arn:aws:iam::123456789012:role/deploy"
	require.NoError(f, f.Begin("a").Close())
	session := f.Begin("b")
	keys := f.Keys("")
	assert.Len(f, keys, 6, "state, backup, lock and three records")
	for _, key := range keys {
		head, err := f.api.HeadObject(f.Context(), &awss3.HeadObjectInput{Bucket: &f.Bucket, Key: &key})
		require.NoError(f, err)
		assert.Equal(f, types.ServerSideEncryptionAwsKms, head.ServerSideEncryption, key)
		assert.Equal(f, &f.KMSKeyID, head.SSEKMSKeyId, key)
	}
	require.NoError(f, session.Close())
}

func missingBucket(f fixture) {
	f.Bucket = "absent"
	_, err := f.Store().Read(f.Context())
	assert.EqualError(f, err, fmt.Sprintf("s3://absent/%s: the bucket does not exist; create it, or check Bucket and Endpoint", key))
	assert.ErrorContains(f, f.LockError(), "does not exist")
}
