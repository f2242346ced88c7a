//go:build acceptance

package backend_test

import (
	"crypto/rand"
	"net/http"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/Azure/azure-sdk-for-go/sdk/storage/azblob/container"
	"github.com/Azure/azure-sdk-for-go/sdk/storage/azblob/lease"
	"github.com/stretchr/testify/require"

	"github.com/corbel-iac/corbel/infra"
	"github.com/corbel-iac/corbel/internal/testing/lab"
	"github.com/corbel-iac/corbel/runtime/backend/azure"
	"github.com/corbel-iac/corbel/runtime/backend/gcs"
	"github.com/corbel-iac/corbel/runtime/backend/local"
	"github.com/corbel-iac/corbel/runtime/backend/postgres"
	"github.com/corbel-iac/corbel/runtime/backend/s3"
	"github.com/corbel-iac/corbel/runtime/internal/state/statetest"
)

var (
	moto      lab.Moto
	gcsServer string
	azurite   lab.Azurite
	database  lab.Database
)

var (
	remoteKinds = []string{"s3", "gcs", "azure", "postgres"}
	kinds       = append([]string{"local"}, remoteKinds...)
)

// credentials are those of every server.
func credentials() []string {
	return slices.Concat(moto.Environ(), statetest.GCSEnviron(gcsServer),
		[]string{"AWS_PROFILE=", "ARM_ACCESS_KEY=" + azurite.Key, "PGPASSWORD=" + lab.Secret})
}

// place has one of its fields set.
type place struct {
	Local    *local.Config
	S3       *s3.Config
	GCS      *gcs.Config
	Azure    *azure.Config
	Postgres *postgres.Config
}

func (p place) backend() infra.Backend {
	switch {
	case p.S3 != nil:
		return s3.New(*p.S3)
	case p.GCS != nil:
		return gcs.New(*p.GCS)
	case p.Azure != nil:
		return azure.New(*p.Azure)
	case p.Postgres != nil:
		return postgres.New(*p.Postgres)
	}
	return local.New(*p.Local)
}

func newPlace(t *testing.T, kind string) place {
	name := strings.ToLower(rand.Text())
	switch kind {
	case "s3":
		request, err := http.NewRequestWithContext(t.Context(), http.MethodPut, moto.URL+"/"+name, nil)
		require.NoError(t, err)
		response, err := http.DefaultClient.Do(request)
		require.NoError(t, err)
		require.NoError(t, response.Body.Close())
		return place{S3: &s3.Config{Bucket: name, Key: "stack.tfstate", Region: "us-east-1", Endpoint: moto.URL, UsePathStyle: true}}
	case "gcs":
		statetest.CreateGCSBucket(t, gcsServer, name)
		return place{GCS: &gcs.Config{Bucket: name, Prefix: "stack", Endpoint: gcsServer}}
	case "azure":
		_, err := azureContainer(t, name).Create(t.Context(), nil)
		require.NoError(t, err)
		return place{Azure: &azure.Config{
			StorageAccount: azurite.Account, Container: name, Key: "stack.tfstate", Endpoint: azurite.URL + "/" + azurite.Account,
		}}
	case "postgres":
		return place{Postgres: &postgres.Config{URL: database.DSN, Schema: name}}
	}
	return place{Local: &local.Config{Path: filepath.Join(t.TempDir(), "terraform.tfstate")}}
}

func azureContainer(t *testing.T, name string) *container.Client {
	key, err := container.NewSharedKeyCredential(azurite.Account, azurite.Key)
	require.NoError(t, err)
	client, err := container.NewClientWithSharedKeyCredential(azurite.URL+"/"+azurite.Account+"/"+name, key, nil)
	require.NoError(t, err)
	return client
}

// fragile gives the place its shortest lease, and returns the setting that holds its server's URL, or nil if it is local.
func (p place) fragile() (server *string) {
	switch {
	case p.S3 != nil:
		server, p.S3.Lease = &p.S3.Endpoint, time.Second
	case p.GCS != nil:
		server, p.GCS.Lease = &p.GCS.Endpoint, 5*time.Second
	case p.Azure != nil:
		server, p.Azure.Lease = &p.Azure.Endpoint, 15*time.Second
	case p.Postgres != nil:
		server = &p.Postgres.URL
	}
	return server
}

// relayed sends a fragile place's requests through a relay, which is nil if it is local.
func (p place) relayed(t *testing.T) *relay {
	server := p.fragile()
	if server == nil {
		return nil
	}
	link := newRelay(t, *server)
	*server = link.url
	return link
}

// hurryLapse spares a test of many kills the wait for Azure's long lease.
func (p place) hurryLapse(t *testing.T) {
	if p.Azure != nil {
		held, err := lease.NewBlobClient(azureContainer(t, p.Azure.Container).NewBlobClient(p.Azure.Key), nil)
		require.NoError(t, err)
		_, _ = held.BreakLease(t.Context(), &lease.BlobBreakOptions{BreakPeriod: new(int32(0))}) // There may be none.
	}
}
