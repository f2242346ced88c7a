//go:build acceptance

package azure

import (
	"crypto/rand"
	"encoding/base64"
	"encoding/json"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/Azure/azure-sdk-for-go/sdk/storage/azblob/blob"
	"github.com/Azure/azure-sdk-for-go/sdk/storage/azblob/bloberror"
	"github.com/Azure/azure-sdk-for-go/sdk/storage/azblob/lease"
	"github.com/Azure/azure-sdk-for-go/sdk/storage/azblob/sas"
	"github.com/google/uuid"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/corbel-iac/corbel/internal/testing/lab"
	"github.com/corbel-iac/corbel/runtime/internal/state/backend"
	"github.com/corbel-iac/corbel/runtime/internal/state/backend/objectstore"
	"github.com/corbel-iac/corbel/runtime/internal/state/statetest"
	"github.com/corbel-iac/corbel/runtime/internal/state/store"
)

const key = "stacks/shop one+é.tfstate"

func TestAcceptanceAzure(t *testing.T) {
	azurite := lab.StartAzurite(t)
	clearEnvironment(t)
	t.Run("with a key", func(t *testing.T) {
		t.Setenv("ARM_ACCESS_KEY", azurite.Key)
		statetest.Contract(t, func(t *testing.T) statetest.Subject { return newFixture(t, azurite).subject() })
		f := newFixture(t, azurite)
		t.Setenv("ARM_ACCESS_KEY", "d3Jvbmc=")
		assert.ErrorContains(t, f.LockError(), "Authoriz")
	})

	// Unlike a key's signature, a token leaves a proxy free to change requests.
	shared, err := blob.NewSharedKeyCredential(azurite.Account, azurite.Key)
	require.NoError(t, err)
	token, err := sas.AccountSignatureValues{ExpiryTime: time.Now().Add(time.Hour).UTC(), Permissions: "rwdlac", ResourceTypes: "sco"}.SignWithSharedKey(shared)
	require.NoError(t, err)
	t.Setenv("ARM_SAS_TOKEN", "?"+token.Encode())
	statetest.ObjectStore(t, func(t *testing.T) statetest.Objects { return newFixture(t, azurite).Objects })
	for name, test := range map[string]func(fixture){
		"Terraform's lock excludes ours":      terraformExcludesCorbel,
		"our lock excludes Terraform's":       corbelExcludesTerraform,
		"Terraform sees only workspaces":      onlyWorkspacesAreListed,
		"a missing container is no empty one": missingContainer,
		"no error shows the token":            tokenStaysHidden,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(newFixture(t, azurite))
		})
	}
}

// fixture is an empty container. Changes to its settings count from then on.
type fixture struct {
	statetest.Objects
	*Config
	state *blobLease
}

func newFixture(t *testing.T, azurite lab.Azurite) fixture {
	c := &Config{StorageAccount: azurite.Account, Container: strings.ToLower(rand.Text()), Key: key}
	f := fixture{Config: c, Objects: statetest.Objects{
		T: t, Server: azurite.URL, ShortestLease: shortestLease, PageSize: "maxresults", WriteRight: "Storage Blob Data Contributor",
		Cloud: func(server string, lease time.Duration) objectstore.Cloud {
			a := account(*c)
			a.Endpoint, a.Lease = server+"/"+a.StorageAccount, lease
			return a
		},
		Deny: func(w http.ResponseWriter) {
			w.Header().Set("X-Ms-Error-Code", "AuthorizationPermissionMismatch")
			w.WriteHeader(http.StatusForbidden)
		},
	}}
	direct, _ := f.Direct()
	f.state = direct.Lock().(*blobLease)
	_, err := f.state.container.Create(t.Context(), nil)
	require.NoError(t, err)
	return f
}

// described returns the holder and the rest of the state's metadata, as Terraform reads them.
func (f fixture) described() (holder backend.LockInfo, metadata map[string]*string) {
	found, err := f.state.properties(f.Context())
	require.NoError(f, err)
	if encoded := found.Metadata[holderKey]; encoded != nil {
		record, err := base64.StdEncoding.DecodeString(*encoded)
		require.NoError(f, err)
		require.NoError(f, json.Unmarshal(record, &holder))
	}
	return holder, found.Metadata
}

// subject overwrites with the holder's own lease, since the service lets nothing else past it.
func (f fixture) subject() statetest.Subject {
	subject := f.Subject()
	subject.Overwrite = func(content []byte) {
		intruder := *f.state.client
		if f.state.Vacant(f.Context()) != nil {
			holder, metadata := f.described()
			intruder.leaseID, intruder.metadata = &holder.ID, metadata
		}
		_, err := intruder.Put(f.Context(), key, content)
		require.NoError(f, err)
	}
	return subject
}

// lockAsTerraform takes an endless lease whose ID is the lock's, and describes it.
func (f fixture) lockAsTerraform() (id string, err error) {
	id = uuid.NewString()
	endless, err := lease.NewBlobClient(f.state.blob(), &lease.BlobClientOptions{LeaseID: &id})
	require.NoError(f, err)
	if _, err := endless.AcquireLease(f.Context(), -1, nil); err != nil {
		return "", err
	}
	record := base64.StdEncoding.EncodeToString([]byte(`{"ID": "` + id + `", "Operation": "OperationTypeApply", "Who": "ci@runner"}`))
	_, err = f.state.blob().SetMetadata(f.Context(), map[string]*string{"terraformlockid": &record, "owner": new("platform")},
		&blob.SetMetadataOptions{AccessConditions: &blob.AccessConditions{LeaseAccessConditions: &blob.LeaseAccessConditions{LeaseID: &id}}})
	return id, err
}

func terraformExcludesCorbel(f fixture) {
	f.Put(key, "")
	id, err := f.lockAsTerraform()
	require.NoError(f, err)
	assert.ErrorContains(f, f.LockError(), "locked by ci@runner (apply, lock ID "+id+")")
	assert.ErrorContains(f, f.LockError(), "force-unlock")
	require.NoError(f, f.Store().ForceUnlock(f.Context(), id))
	require.NoError(f, f.Begin("a").Close())
	_, metadata := f.described()
	assert.Equal(f, map[string]*string{"owner": new("platform")}, metadata)
}

func corbelExcludesTerraform(f fixture) {
	session := f.Begin("a")
	_, err := f.lockAsTerraform()
	assert.True(f, bloberror.HasCode(err, bloberror.LeaseAlreadyPresent), err)
	holder, _ := f.described()
	assert.Equal(f, f.Container+"/"+key, holder.Path, "the description outlives a write of the state")
	require.NoError(f, session.Close())
	_, err = f.lockAsTerraform()
	assert.NoError(f, err)
}

func onlyWorkspacesAreListed(f fixture) {
	prod, err := store.Open(f.Subject().Backend, store.Options{Dir: f.TempDir(), Workspace: "prod"})
	require.NoError(f, err)
	for _, name := range []string{"a", "b"} {
		session, err := prod.Lock(f.Context(), store.LockRequest{})
		require.NoError(f, err)
		statetest.Create(f, session, name)
		assert.Equal(f, []string{key + "env:prod"}, f.Keys(key+"env:"))
		require.NoError(f, session.Close())
	}
	_, err = f.state.container.NewBlobClient(key+"env:prod").CreateSnapshot(f.Context(), nil)
	require.NoError(f, err)
	require.NoError(f, prod.DeleteWorkspace(f.Context(), true, store.LockRequest{}))
	assert.Empty(f, f.Keys(""))
}

func missingContainer(f fixture) {
	f.Container = "absent"
	_, err := f.Store().Read(f.Context())
	assert.ErrorContains(f, err, "the container does not exist")
	assert.ErrorContains(f, f.LockError(), "the container does not exist")
}

func tokenStaysHidden(f fixture) {
	err := f.Through(func(http.ResponseWriter, *http.Request, func(http.ResponseWriter)) { panic(http.ErrAbortHandler) }).LockError()
	assert.ErrorContains(f, err, "cannot read")
	assert.NotContains(f, err.Error(), "sig=")
}
