package s3

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	awsmiddleware "github.com/aws/aws-sdk-go-v2/aws/middleware"
	awshttp "github.com/aws/aws-sdk-go-v2/aws/transport/http"
	awsconfig "github.com/aws/aws-sdk-go-v2/config"
	"github.com/aws/aws-sdk-go-v2/credentials/stscreds"
	awss3 "github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/aws-sdk-go-v2/service/s3/types"
	"github.com/aws/aws-sdk-go-v2/service/sts"
	"github.com/aws/smithy-go"
	"github.com/aws/smithy-go/encoding/httpbinding"

	"github.com/corbel-iac/corbel/runtime/internal/state/backend"
)

const (
	// requestAttempts rides out a brief outage, since a failed write ends the run.
	requestAttempts = 5
	// answerTimeout ends the wait for a store that took a request and went silent.
	answerTimeout = time.Minute
	// deleteBatch is the most keys that S3 deletes in one request.
	deleteBatch = 1000
)

// errConflict means that the condition of a write did not hold.
var errConflict = errors.New("the object is not as it was")

// client reads and writes the objects of one bucket.
type client struct {
	api        *awss3.Client
	bucket     *string
	encryption types.ServerSideEncryption
	kmsKeyID   *string
}

func (b bucket) connect(ctx context.Context) (*client, error) {
	transport := awshttp.NewBuildableClient().WithTransportOptions(func(t *http.Transport) { t.ResponseHeaderTimeout = answerTimeout })
	settings, err := awsconfig.LoadDefaultConfig(ctx, awsconfig.WithRegion(b.Region), awsconfig.WithSharedConfigProfile(b.Profile),
		awsconfig.WithHTTPClient(transport))
	if err != nil {
		return nil, fmt.Errorf("cannot load the AWS settings: %w", err)
	}
	if settings.Region == "" {
		return nil, errors.New("the s3 backend has no region; set Region, or AWS_REGION in the environment")
	}
	if settings.RetryMaxAttempts == 0 {
		settings.RetryMaxAttempts = requestAttempts
	}
	if b.RoleARN != "" {
		settings.Credentials = aws.NewCredentialsCache(stscreds.NewAssumeRoleProvider(sts.NewFromConfig(settings), b.RoleARN))
	}
	c := &client{bucket: &b.Bucket, api: awss3.NewFromConfig(settings, func(o *awss3.Options) {
		o.UsePathStyle, o.DisableLogOutputChecksumValidationSkipped = b.UsePathStyle, true
		if b.Endpoint != "" {
			o.BaseEndpoint, o.RequestChecksumCalculation = &b.Endpoint, aws.RequestChecksumCalculationWhenRequired
		}
	})}
	if b.KMSKeyID != "" {
		c.encryption, c.kmsKeyID = types.ServerSideEncryptionAwsKms, &b.KMSKeyID
	} else if b.Encrypt {
		c.encryption = types.ServerSideEncryptionAes256
	}
	return c, nil
}

// object is what was read. One that does not exist is the zero value.
type object struct {
	data []byte
	etag string
	// age is the time since it was written, in whole seconds by the store's own clock.
	age time.Duration
}

func (c *client) get(ctx context.Context, key string, limit int64, tooLarge error) (object, error) {
	out, err := c.api.GetObject(ctx, &awss3.GetObjectInput{Bucket: c.bucket, Key: &key})
	if hasCode(err, "NoSuchKey") {
		return object{}, nil
	}
	if err != nil {
		return object{}, failure("read", key, err)
	}
	defer out.Body.Close()
	found := object{etag: aws.ToString(out.ETag)}
	if now, ok := awsmiddleware.GetServerTime(out.ResultMetadata); ok && out.LastModified != nil {
		found.age = now.Sub(*out.LastModified)
	}
	found.data, err = backend.ReadAll(out.Body, aws.ToInt64(out.ContentLength), limit, tooLarge)
	return found, err
}

func (c *client) put(ctx context.Context, key string, data []byte) error {
	_, err := c.api.PutObject(ctx, c.putInput(key, data))
	return failure("write", key, err)
}

// swap writes an object only if it has the ETag, or, given none, only if it does not exist. It returns the new ETag.
// An errConflict may also follow a write that succeeded, if its answer was lost and the SDK sent it again.
func (c *client) swap(ctx context.Context, key, etag string, data []byte) (string, error) {
	in := c.putInput(key, data)
	in.ContentType = new("application/json")
	if etag == "" {
		in.IfNoneMatch = new("*")
	} else {
		in.IfMatch = &etag
	}
	out, err := c.api.PutObject(ctx, in)
	if hasCode(err, "PreconditionFailed", "ConditionalRequestConflict", "NoSuchKey") {
		return "", errConflict
	}
	if err != nil {
		return "", failure("write", key, err)
	}
	return aws.ToString(out.ETag), nil
}

func (c *client) putInput(key string, data []byte) *awss3.PutObjectInput {
	return &awss3.PutObjectInput{
		Bucket: c.bucket, Key: &key, Body: bytes.NewReader(data), ServerSideEncryption: c.encryption, SSEKMSKeyId: c.kmsKeyID,
	}
}

// copy gives errConflict unless the source has the ETag.
func (c *client) copy(ctx context.Context, from, etag, to string) error {
	_, err := c.api.CopyObject(ctx, &awss3.CopyObjectInput{
		Bucket: c.bucket, Key: &to, CopySource: new(copySource(*c.bucket, from)), CopySourceIfMatch: &etag,
		ServerSideEncryption: c.encryption, SSEKMSKeyId: c.kmsKeyID,
	})
	if hasCode(err, "PreconditionFailed", "NoSuchKey") {
		return errConflict
	}
	return failure("write", to, err)
}

func copySource(bucket, key string) string { return httpbinding.EscapePath(bucket+"/"+key, false) }

// list returns the objects whose keys start with prefix, in order.
func (c *client) list(ctx context.Context, prefix string) ([]types.Object, error) {
	var objects []types.Object
	pages := awss3.NewListObjectsV2Paginator(c.api, &awss3.ListObjectsV2Input{Bucket: c.bucket, Prefix: &prefix})
	for pages.HasMorePages() {
		page, err := pages.NextPage(ctx)
		if err != nil {
			return nil, failure("list", prefix, err)
		}
		objects = append(objects, page.Contents...)
	}
	slices.SortFunc(objects, func(a, b types.Object) int { return strings.Compare(*a.Key, *b.Key) })
	return objects, nil
}

func (c *client) delete(ctx context.Context, key string) error {
	_, err := c.api.DeleteObject(ctx, &awss3.DeleteObjectInput{Bucket: c.bucket, Key: &key})
	return failure("delete", key, err)
}

func (c *client) deleteAll(ctx context.Context, objects []types.ObjectIdentifier) error {
	for batch := range slices.Chunk(objects, deleteBatch) {
		out, err := c.api.DeleteObjects(ctx, &awss3.DeleteObjectsInput{Bucket: c.bucket, Delete: &types.Delete{Objects: batch, Quiet: new(true)}})
		if err != nil {
			return failure("delete", *batch[0].Key, err)
		}
		if len(out.Errors) > 0 {
			return fmt.Errorf("cannot delete %s: %s", aws.ToString(out.Errors[0].Key), aws.ToString(out.Errors[0].Message))
		}
	}
	return nil
}

func hasCode(err error, codes ...string) bool {
	refused, ok := errors.AsType[smithy.APIError](err)
	return ok && slices.Contains(codes, refused.ErrorCode())
}

func failure(verb, key string, err error) error {
	switch {
	case err == nil:
		return nil
	case hasCode(err, "NoSuchBucket"):
		return errors.New("the bucket does not exist; create it, or check Bucket and Endpoint")
	case hasCode(err, "PermanentRedirect", "AuthorizationHeaderMalformed"):
		return fmt.Errorf("cannot %s %s; check that Region is the bucket's: %w", verb, key, err)
	}
	return fmt.Errorf("cannot %s %s: %w", verb, key, err)
}
