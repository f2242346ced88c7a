package azure

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"strings"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore"
	"github.com/Azure/azure-sdk-for-go/sdk/azcore/streaming"
	"github.com/Azure/azure-sdk-for-go/sdk/storage/azblob/blob"
	"github.com/Azure/azure-sdk-for-go/sdk/storage/azblob/bloberror"
	"github.com/Azure/azure-sdk-for-go/sdk/storage/azblob/blockblob"
	"github.com/Azure/azure-sdk-for-go/sdk/storage/azblob/container"

	"github.com/corbel-iac/corbel/runtime/internal/state/backend"
	"github.com/corbel-iac/corbel/runtime/internal/state/backend/objectstore"
)

// client reads and writes the blobs of one container. A version is an ETag.
type client struct {
	container *container.Client
	// state is a blob's name, and path how Terraform names that in its locks.
	state, path string
	// leaseID and metadata are set once the lock is taken. Each write of the state must carry both.
	leaseID  *string
	metadata map[string]*string
}

func (a account) Connect(_ context.Context, keys objectstore.Keys) (objectstore.Bucket, error) {
	opened, err := a.open()
	if err != nil {
		return nil, err
	}
	return &client{container: opened, state: keys.State, path: a.Container + "/" + keys.State}, nil
}

func (c *client) Lock() objectstore.Lock { return &blobLease{client: c} }

// access has the lease's ID for the state, and no condition for any other blob.
func (c *client) access(key string) *blob.AccessConditions {
	if key != c.state {
		return &blob.AccessConditions{}
	}
	return &blob.AccessConditions{LeaseAccessConditions: &blob.LeaseAccessConditions{LeaseID: c.leaseID}}
}

func (c *client) Get(ctx context.Context, key string, limit int64, tooLarge error) (objectstore.Object, error) {
	response, err := c.container.NewBlobClient(key).DownloadStream(ctx, nil)
	if bloberror.HasCode(err, bloberror.BlobNotFound) {
		return objectstore.Object{}, nil
	}
	if err != nil {
		return objectstore.Object{}, failure("read", key, err)
	}
	defer response.Body.Close()
	data, err := backend.ReadAll(response.Body, value(response.ContentLength), limit, tooLarge)
	return objectstore.Object{Data: data, Version: string(value(response.ETag))}, err
}

func (c *client) Put(ctx context.Context, key string, data []byte) (string, error) {
	return c.upload(ctx, key, data, nil)
}

func (c *client) Swap(ctx context.Context, key, etag string, data []byte) (string, error) {
	if etag == "" {
		return c.upload(ctx, key, data, &blob.ModifiedAccessConditions{IfNoneMatch: new(azcore.ETagAny)})
	}
	return c.upload(ctx, key, data, &blob.ModifiedAccessConditions{IfMatch: new(azcore.ETag(etag))})
}

func (c *client) upload(ctx context.Context, key string, data []byte, condition *blob.ModifiedAccessConditions) (string, error) {
	options := &blockblob.UploadOptions{HTTPHeaders: &blob.HTTPHeaders{BlobContentType: new("application/json")}, AccessConditions: c.access(key)}
	if options.AccessConditions.ModifiedAccessConditions = condition; key == c.state {
		options.Metadata = c.metadata
	}
	response, err := c.container.NewBlockBlobClient(key).Upload(ctx, streaming.NopCloser(bytes.NewReader(data)), options)
	return string(value(response.ETag)), failure("write", key, err)
}

func (c *client) List(ctx context.Context, prefix, delimiter string) (entries []objectstore.Entry, err error) {
	for pages := c.container.NewListBlobsFlatPager(&container.ListBlobsFlatOptions{Prefix: &prefix}); pages.More(); {
		page, err := pages.NextPage(ctx)
		if err != nil {
			return nil, failure("list", prefix, err)
		}
		for _, item := range value(page.Segment).BlobItems {
			if key := value(item.Name); delimiter == "" || !strings.Contains(strings.TrimPrefix(key, prefix), delimiter) {
				entries = append(entries, objectstore.Entry{Key: key, Size: value(value(item.Properties).ContentLength)})
			}
		}
	}
	return entries, nil
}

// Delete takes a blob's snapshots too, since Terraform can be told to make them and they would keep it.
func (c *client) Delete(ctx context.Context, keys ...string) error {
	return objectstore.Each(ctx, keys, func(ctx context.Context, _ int, key string) error {
		options := &blob.DeleteOptions{AccessConditions: c.access(key)}
		_, err := c.container.NewBlobClient(key).Delete(ctx, options)
		if bloberror.HasCode(err, bloberror.SnapshotsPresent) {
			options.DeleteSnapshots = new(blob.DeleteSnapshotsOptionTypeInclude)
			_, err = c.container.NewBlobClient(key).Delete(ctx, options)
		}
		if bloberror.HasCode(err, bloberror.BlobNotFound) {
			return nil
		}
		return failure("delete", key, err)
	})
}

func value[T any](pointer *T) T { return *cmp.Or(pointer, new(T)) }

func failure(verb, key string, err error) error {
	if missing, ok := errors.AsType[noCredentials](err); ok {
		return missing
	}
	// A request's URL may hold a SAS token.
	if request, ok := errors.AsType[*url.Error](err); ok {
		err = request.Err
	}
	lookup, _ := errors.AsType[*net.DNSError](err)
	refused, _ := errors.AsType[*azcore.ResponseError](err)
	switch {
	case err == nil:
		return nil
	case lookup != nil && lookup.IsNotFound:
		return fmt.Errorf("the storage account was not found; check StorageAccount and Environment: %w", err)
	case refused == nil:
		return fmt.Errorf("cannot %s %s: %w", verb, key, err)
	case bloberror.HasCode(err, bloberror.ContainerNotFound):
		return errors.New("the container does not exist; create it, or check Container and StorageAccount")
	case bloberror.HasCode(err, bloberror.ConditionNotMet, bloberror.BlobAlreadyExists):
		return objectstore.ErrConflict
	case strings.HasPrefix(refused.ErrorCode, "Lease"):
		return fmt.Errorf("%w: the lease was broken or taken over (%s)", backend.ErrLockLost, refused.ErrorCode)
	case refused.StatusCode == http.StatusUnauthorized || bloberror.HasCode(err, bloberror.AuthenticationFailed):
		return fmt.Errorf("cannot %s %s: the Azure credentials were not accepted (%s); check the tenant, the key or the SAS token's dates",
			verb, key, refused.ErrorCode)
	case refused.StatusCode == http.StatusForbidden:
		return fmt.Errorf("cannot %s %s: access is denied (%s)\nThe identity needs the role Storage Blob Data Contributor on the container, "+
			"and the account's firewall must admit this machine", verb, key, refused.ErrorCode)
	}
	return fmt.Errorf("cannot %s %s: the service answered %d %s", verb, key, refused.StatusCode, refused.ErrorCode)
}
