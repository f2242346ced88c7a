package gcs

import (
	"bytes"
	"cmp"
	"context"
	"encoding/base64"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"maps"
	"net/http"
	"os"
	"strconv"
	"strings"
	"time"

	"cloud.google.com/go/auth/httptransport"
	"github.com/hashicorp/go-retryablehttp"
	"google.golang.org/api/googleapi"
	"google.golang.org/api/option"
	storage "google.golang.org/api/storage/v1"

	"github.com/corbel-iac/corbel/runtime/internal/state/backend"
	"github.com/corbel-iac/corbel/runtime/internal/state/backend/objectstore"
)

// client reads and writes the objects of one bucket. A version is a generation, in decimal.
type client struct {
	objects      *storage.ObjectsService
	bucket, lock string
	// Neither key goes with the lock, which other tools read without one.
	kmsKey      string
	customerKey http.Header
}

func (b bucket) Connect(ctx context.Context, keys objectstore.Keys) (_ objectstore.Bucket, err error) {
	c := &client{
		bucket: b.Bucket, lock: strings.TrimSuffix(keys.State, stateSuffix) + ".tflock",
		kmsKey: cmp.Or(b.KMSKey, os.Getenv("GOOGLE_KMS_ENCRYPTION_KEY")),
	}
	if c.customerKey, err = customerKey(); err != nil {
		return nil, err
	}
	if c.kmsKey != "" && len(c.customerKey) > 0 {
		return nil, errors.New("the gcs backend has both a KMS key and GOOGLE_ENCRYPTION_KEY; an object can have only one")
	}
	identity, err := b.credentials()
	if err != nil {
		return nil, err
	}
	web := persistentClient()
	if err := httptransport.AddAuthorizationMiddleware(web, identity); err != nil {
		return nil, err
	}
	options := []option.ClientOption{option.WithHTTPClient(web)}
	if b.endpoint() != "" {
		options = append(options, option.WithEndpoint(apiURL(b.endpoint())))
	}
	service, err := storage.NewService(ctx, options...)
	if err != nil {
		return nil, err
	}
	c.objects = service.Objects
	return c, nil
}

// persistentClient sends requests again, which this API's client leaves to its caller. The pauses
// pass a second early on, since the service may answer 429 to an object's second write within one.
func persistentClient() *http.Client {
	retrying := retryablehttp.NewClient()
	retrying.HTTPClient.Transport = objectstore.Transport()
	retrying.Logger, retrying.ErrorHandler = nil, retryablehttp.PassthroughErrorHandler
	retrying.RetryMax, retrying.RetryWaitMin = objectstore.Attempts, 350*time.Millisecond
	retrying.CheckRetry = func(ctx context.Context, response *http.Response, err error) (bool, error) {
		if response != nil && response.StatusCode == http.StatusRequestTimeout {
			return true, nil
		}
		return retryablehttp.DefaultRetryPolicy(ctx, response, err)
	}
	return retrying.StandardClient()
}

func (c *client) Lock() objectstore.Lock {
	return &objectstore.LockObject{Bucket: c, Key: c.lock, Path: "gs://" + c.bucket + "/" + c.lock, VersionIsID: true}
}

func (c *client) Get(ctx context.Context, key string, limit int64, tooLarge error) (objectstore.Object, error) {
	call := c.objects.Get(c.bucket, key).Context(ctx)
	if key != c.lock {
		maps.Copy(call.Header(), c.customerKey)
	}
	response, err := call.Download()
	if hasStatus(err, http.StatusNotFound) {
		return objectstore.Object{}, nil
	}
	if err != nil {
		return objectstore.Object{}, failure("read", key, "storage.objects.get", err)
	}
	defer response.Body.Close()
	found := objectstore.Object{Version: response.Header.Get("X-Goog-Generation")}
	if found.Version == "" {
		return found, fmt.Errorf("cannot read %s: the answer has no generation; check Endpoint", key)
	}
	now, nowErr := http.ParseTime(response.Header.Get("Date"))
	if written, err := http.ParseTime(response.Header.Get("Last-Modified")); err == nil && nowErr == nil {
		found.Age = now.Sub(written)
	}
	found.Data, err = backend.ReadAll(response.Body, response.ContentLength, limit, tooLarge)
	return found, err
}

func (c *client) Put(ctx context.Context, key string, data []byte) (string, error) {
	return upload(key, c.insert(ctx, key, data))
}

func (c *client) Swap(ctx context.Context, key, version string, data []byte) (string, error) {
	return upload(key, c.insert(ctx, key, data).IfGenerationMatch(generation(version)))
}

// generation is zero for no version, which as a condition means that there is no such object.
func generation(version string) int64 {
	number, _ := strconv.ParseInt(version, 10, 64)
	return number
}

// insert makes one request whatever the size, so that it can simply be sent again.
func (c *client) insert(ctx context.Context, key string, data []byte) *storage.ObjectsInsertCall {
	sum := binary.BigEndian.AppendUint32(nil, crc32.Checksum(data, crc32.MakeTable(crc32.Castagnoli)))
	call := c.objects.Insert(c.bucket, &storage.Object{Name: key, Crc32c: base64.StdEncoding.EncodeToString(sum)}).Name(key).Context(ctx).
		Media(bytes.NewReader(data), googleapi.ChunkSize(0), googleapi.ContentType("application/json"))
	if key != c.lock {
		if maps.Copy(call.Header(), c.customerKey); c.kmsKey != "" {
			call.KmsKeyName(c.kmsKey)
		}
	}
	return call
}

func upload(key string, call *storage.ObjectsInsertCall) (string, error) {
	written, err := call.Do()
	if err != nil {
		return "", failure("write", key, "storage.objects.create and storage.objects.delete", err)
	}
	return strconv.FormatInt(written.Generation, 10), nil
}

func (c *client) List(ctx context.Context, prefix, delimiter string) (entries []objectstore.Entry, err error) {
	call := c.objects.List(c.bucket).Prefix(prefix).Delimiter(delimiter).Fields("nextPageToken", "items(name,size)")
	err = call.Pages(ctx, func(page *storage.Objects) error {
		for _, object := range page.Items {
			entries = append(entries, objectstore.Entry{Key: object.Name, Size: int64(object.Size)})
		}
		return nil
	})
	return entries, failure("list", prefix, "storage.objects.list", err)
}

func (c *client) Delete(ctx context.Context, keys ...string) error {
	return objectstore.Each(ctx, keys, func(ctx context.Context, _ int, key string) error {
		return remove(key, c.objects.Delete(c.bucket, key).Context(ctx))
	})
}

func (c *client) DeleteIf(ctx context.Context, key, version string) error {
	return remove(key, c.objects.Delete(c.bucket, key).IfGenerationMatch(generation(version)).Context(ctx))
}

func remove(key string, call *storage.ObjectsDeleteCall) error {
	if err := call.Do(); !hasStatus(err, http.StatusNotFound) {
		return failure("delete", key, "storage.objects.delete", err)
	}
	return nil
}

func hasStatus(err error, status int) bool {
	refused, ok := errors.AsType[*googleapi.Error](err)
	return ok && refused.Code == status
}

func failure(verb, key, permission string, err error) error {
	switch {
	case err == nil:
		return nil
	case hasStatus(err, http.StatusPreconditionFailed):
		return objectstore.ErrConflict
	case hasStatus(err, http.StatusNotFound):
		return errors.New("the bucket does not exist; create it, or check Bucket and Endpoint")
	case hasStatus(err, http.StatusUnauthorized):
		return fmt.Errorf("cannot %s %s: the Google credentials were not accepted, and may have expired: %w", verb, key, err)
	case hasStatus(err, http.StatusForbidden):
		return fmt.Errorf("cannot %s %s: access is denied\nThe account needs %s, as in roles/storage.objectUser. The service said: %w",
			verb, key, permission, err)
	}
	return fmt.Errorf("cannot %s %s: %w", verb, key, err)
}
