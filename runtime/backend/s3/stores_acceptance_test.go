//go:build acceptance

package s3

import (
	"context"
	"fmt"
	"net"
	"net/http"
	"strings"
	"testing"
	"time"

	awss3 "github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/aws-sdk-go-v2/service/sts"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/corbel-iac/corbel/internal/testing/lab"
	"github.com/corbel-iac/corbel/runtime/internal/state/backend/objectstore"
	"github.com/corbel-iac/corbel/runtime/internal/state/statetest"
)

func TestAcceptanceMinIO(t *testing.T) {
	server := lab.StartMinIO(t)
	statetest.Setenv(t, append(lab.Moto{URL: server}.Environ(), "AWS_PROFILE=")...)
	t.Run("contract", func(t *testing.T) {
		statetest.Contract(t, func(t *testing.T) statetest.Subject { return newFixture(t, server).Subject() })
	})
	t.Run("a role with the state's key alone", func(t *testing.T) {
		f := newFixture(t, server)
		f.Key = "shop.tfstate"
		t.Run("is refused", func(t *testing.T) {
			f.assumeRole(t, `"arn:aws:s3:::%[1]s/shop.tfstate", "arn:aws:s3:::%[1]s/shop.tfstate.tflock"`)
			assert.ErrorContains(t, f.LockError(), "The role needs s3:PutObject on shop.tfstate*")
			assert.Empty(t, f.Keys(""))
		})
		f.assumeRole(t, `"arn:aws:s3:::%[1]s/shop.tfstate*"`)
		applyTwice(f.Objects)
	})
}

// assumeRole gives the rest of t the rights that the docs list, on some objects of the bucket.
func (f fixture) assumeRole(t *testing.T, objects string) {
	settings, err := bucket(*f.Config).settings(t.Context())
	require.NoError(t, err)
	role, err := sts.NewFromConfig(settings).AssumeRole(t.Context(), &sts.AssumeRoleInput{
		RoleArn: new("arn:aws:iam::123456789012:role/deploy"), RoleSessionName: new("test"),
		Policy: new(fmt.Sprintf(`{"Version": "2012-10-17", "Statement": [
			{"Effect": "Allow", "Action": ["s3:ListBucket"], "Resource": ["arn:aws:s3:::%[1]s"]},
			{"Effect": "Allow", "Action": ["s3:GetObject", "s3:PutObject", "s3:DeleteObject"], "Resource": [`+objects+`]}]}`, f.Bucket)),
	})
	require.NoError(t, err)
	t.Setenv("AWS_ACCESS_KEY_ID", *role.Credentials.AccessKeyId)
	t.Setenv("AWS_SECRET_ACCESS_KEY", *role.Credentials.SecretAccessKey)
	t.Setenv("AWS_SESSION_TOKEN", *role.Credentials.SessionToken)
}

func applyTwice(o statetest.Objects) {
	o.Helper()
	require.NoError(o, o.Begin("a").Close())
	require.NoError(o, o.Begin("b").Close())
	o.Settled("a", "b")
}

func unconditionalStore(f fixture) {
	for _, header := range []string{"If-None-Match", "If-Match"} {
		careless := f.Through(func(w http.ResponseWriter, r *http.Request, pass func(http.ResponseWriter)) {
			r.Header.Del(header)
			pass(w)
		})
		assert.ErrorContains(f, careless.LockError(), "ignores conditional writes ("+header+")")
		assert.Empty(f, f.Keys(""))
	}
}

func bareETags(f fixture) {
	refusing := func(text string) statetest.Objects {
		return f.Through(func(w http.ResponseWriter, r *http.Request, pass func(http.ResponseWriter)) {
			if etag := r.Header.Get("If-Match"); etag != "" && strings.Contains(etag, text) {
				http.Error(w, "<Error><Code>PreconditionFailed</Code></Error>", http.StatusPreconditionFailed)
				return
			}
			pass(w)
		})
	}
	assert.ErrorContains(f, refusing("").LockError(), "refuses conditional writes whose condition holds")
	assert.Empty(f, f.Keys(""))
	applyTwice(refusing(`"`))
}

func endpointFromEnvironment(f fixture) {
	f.Setenv("AWS_ENDPOINT_URL_S3", statetest.Proxy(f, f.Server, func(w http.ResponseWriter, r *http.Request, pass func(http.ResponseWriter)) {
		if r.Method == http.MethodPut {
			assert.Empty(f, r.Header.Get("X-Amz-Checksum-Crc32")+r.Header.Get("X-Amz-Trailer"))
			assert.NotEmpty(f, r.Header.Get("Content-Md5"))
		}
		pass(w)
	}))
	f.Server = ""
	applyTwice(f.Objects)
}

// dialing is a bucket whose every host is the endpoint's own, since an access point puts its name before that.
type dialing struct {
	bucket
	address string
}

func (d dialing) Connect(ctx context.Context, keys objectstore.Keys) (objectstore.Bucket, error) {
	connected, err := d.bucket.Connect(ctx, keys)
	if c, ok := connected.(*client); ok {
		c.api = awss3.New(c.api.Options(), func(o *awss3.Options) {
			o.HTTPClient = &http.Client{Transport: &http.Transport{DisableKeepAlives: true, DialContext: func(_ context.Context, network, _ string) (net.Conn, error) {
				return net.Dial(network, d.address)
			}}}
		})
	}
	return connected, err
}

func accessPoint(f fixture) {
	point := f.Through(func(w http.ResponseWriter, r *http.Request, pass func(http.ResponseWriter)) {
		assert.Equal(f, "state-123456789012.localhost", r.Host)
		assert.Contains(f, r.Header.Get("Authorization"), "/eu-west-1/")
		r.Host, r.URL.Path, r.URL.RawPath = "localhost", strings.TrimSuffix("/"+f.Bucket+r.URL.Path, "/"), ""
		pass(w)
	})
	point.Cloud = func(server string, _ time.Duration) objectstore.Cloud {
		return dialing{bucket{
			Bucket: "arn:aws:s3:eu-west-1:123456789012:accesspoint/state", Key: "shop.tfstate", Region: "us-east-1", Endpoint: "http://localhost",
		}, strings.TrimPrefix(server, "http://")}
	}
	applyTwice(point)
}
