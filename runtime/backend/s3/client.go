package s3

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"slices"

	"github.com/aws/aws-sdk-go-v2/aws"
	awsmiddleware "github.com/aws/aws-sdk-go-v2/aws/middleware"
	awshttp "github.com/aws/aws-sdk-go-v2/aws/transport/http"
	awsconfig "github.com/aws/aws-sdk-go-v2/config"
	"github.com/aws/aws-sdk-go-v2/credentials/stscreds"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb"
	awss3 "github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/aws-sdk-go-v2/service/s3/types"
	"github.com/aws/aws-sdk-go-v2/service/sts"
	"github.com/aws/smithy-go"
	smithyhttp "github.com/aws/smithy-go/transport/http"

	"github.com/corbel-iac/corbel/runtime/internal/state/backend"
	"github.com/corbel-iac/corbel/runtime/internal/state/backend/objectstore"
)

// deleteBatch is the most keys that S3 deletes in one request.
const deleteBatch = 1000

// client reads and writes the objects of one bucket.
type client struct {
	api        *awss3.Client
	bucket     *string
	state      string
	encryption types.ServerSideEncryption
	kmsKeyID   *string
	// bareETags is set, before the lock is taken, for a store that wants no quotes in If-Match.
	bareETags bool
}

func (b bucket) Connect(ctx context.Context, keys objectstore.Keys) (objectstore.Bucket, error) {
	settings, err := b.settings(ctx)
	if err != nil {
		return nil, err
	}
	c := &client{bucket: &b.Bucket, state: keys.State, api: awss3.NewFromConfig(settings, func(o *awss3.Options) {
		o.UsePathStyle, o.UseARNRegion, o.DisableLogOutputChecksumValidationSkipped = b.UsePathStyle, true, true
		if b.Endpoint != "" {
			o.BaseEndpoint = &b.Endpoint
		}
		// The environment can name another store too, and many of those lack Amazon's newer checksums.
		if o.BaseEndpoint != nil {
			o.RequestChecksumCalculation = aws.RequestChecksumCalculationWhenRequired
		}
	})}
	if b.KMSKeyID != "" {
		c.encryption, c.kmsKeyID = types.ServerSideEncryptionAwsKms, &b.KMSKeyID
	} else if b.Encrypt {
		c.encryption = types.ServerSideEncryptionAes256
	}
	if b.DynamoDBTable != "" {
		return &digesting{c, table{dynamodb.NewFromConfig(settings), &b.DynamoDBTable}}, nil
	}
	return c, nil
}

func (b bucket) settings(ctx context.Context) (aws.Config, error) {
	if os.Getenv("AWS_SSE_CUSTOMER_KEY") != "" {
		return aws.Config{}, errors.New("AWS_SSE_CUSTOMER_KEY is set, but the s3 backend cannot encrypt with a customer's key\n" +
			"Protect the state with KMSKeyID or infra.Encrypt, and unset the variable")
	}
	transport := awshttp.NewBuildableClient().WithTransportOptions(func(t *http.Transport) { t.ResponseHeaderTimeout = objectstore.AnswerTimeout })
	settings, err := awsconfig.LoadDefaultConfig(ctx, awsconfig.WithRegion(b.Region), awsconfig.WithSharedConfigProfile(b.Profile),
		awsconfig.WithHTTPClient(transport))
	if err != nil {
		return settings, fmt.Errorf("cannot load the AWS settings: %w", err)
	}
	if settings.Region == "" {
		return settings, errors.New("the s3 backend has no region; set Region, or AWS_REGION in the environment")
	}
	if settings.RetryMaxAttempts == 0 {
		settings.RetryMaxAttempts = objectstore.Attempts
	}
	if b.RoleARN != "" {
		settings.Credentials = aws.NewCredentialsCache(stscreds.NewAssumeRoleProvider(sts.NewFromConfig(settings), b.RoleARN))
	}
	return settings, nil
}

// path is how Terraform names the state in its locks.
func (c *client) path() string { return *c.bucket + "/" + c.state }

func (c *client) Lock() objectstore.Lock {
	return &objectstore.LockObject{Bucket: c, Key: c.state + ".tflock", Path: c.path()}
}

func (c *client) Get(ctx context.Context, key string, limit int64, tooLarge error) (objectstore.Object, error) {
	out, err := c.api.GetObject(ctx, &awss3.GetObjectInput{Bucket: c.bucket, Key: &key})
	if hasCode(err, "NoSuchKey") {
		return objectstore.Object{}, nil
	}
	if err != nil {
		// Without the right to list, a missing object is denied too.
		return objectstore.Object{}, failure("read", key, "s3:GetObject on it, and s3:ListBucket", err)
	}
	defer out.Body.Close()
	found := objectstore.Object{Version: aws.ToString(out.ETag)}
	if now, ok := awsmiddleware.GetServerTime(out.ResultMetadata); ok && out.LastModified != nil {
		found.Age = now.Sub(*out.LastModified)
	}
	found.Data, err = backend.ReadAll(out.Body, aws.ToInt64(out.ContentLength), limit, tooLarge)
	return found, err
}

func (c *client) Put(ctx context.Context, key string, data []byte) (string, error) {
	return c.put(ctx, &awss3.PutObjectInput{Key: &key, Body: bytes.NewReader(data)})
}

func (c *client) Swap(ctx context.Context, key, etag string, data []byte) (string, error) {
	in := &awss3.PutObjectInput{Key: &key, Body: bytes.NewReader(data), ContentType: new("application/json")}
	if etag == "" {
		in.IfNoneMatch = new("*")
	} else {
		in.IfMatch = c.spell(etag)
	}
	return c.put(ctx, in)
}

func (c *client) put(ctx context.Context, in *awss3.PutObjectInput) (string, error) {
	in.Bucket, in.ServerSideEncryption, in.SSEKMSKeyId = c.bucket, c.encryption, c.kmsKeyID
	out, err := c.api.PutObject(ctx, in, withMD5)
	if conflicts(err) {
		return "", objectstore.ErrConflict
	}
	if err != nil {
		return "", failure("write", *in.Key, "s3:PutObject on "+c.state+"*", err)
	}
	return aws.ToString(out.ETag), nil
}

// withMD5 adds the checksum that other stores require, of a batch of deletes and in a bucket with object locks.
func withMD5(o *awss3.Options) {
	if o.BaseEndpoint != nil {
		o.APIOptions = append(o.APIOptions, smithyhttp.AddContentChecksumMiddleware)
	}
}

func (c *client) List(ctx context.Context, prefix, delimiter string) ([]objectstore.Entry, error) {
	in := &awss3.ListObjectsV2Input{Bucket: c.bucket, Prefix: &prefix}
	if delimiter != "" {
		in.Delimiter = &delimiter
	}
	var entries []objectstore.Entry
	for pages := awss3.NewListObjectsV2Paginator(c.api, in); pages.HasMorePages(); {
		page, err := pages.NextPage(ctx)
		if err != nil {
			return nil, failure("list", prefix, "s3:ListBucket", err)
		}
		for _, object := range page.Contents {
			entries = append(entries, objectstore.Entry{Key: *object.Key, Size: aws.ToInt64(object.Size)})
		}
	}
	return entries, nil
}

func (c *client) Delete(ctx context.Context, keys ...string) error {
	for batch := range slices.Chunk(keys, deleteBatch) {
		doomed := &types.Delete{Quiet: new(true)}
		for _, key := range batch {
			doomed.Objects = append(doomed.Objects, types.ObjectIdentifier{Key: &key})
		}
		out, err := c.api.DeleteObjects(ctx, &awss3.DeleteObjectsInput{Bucket: c.bucket, Delete: doomed}, withMD5)
		if err != nil {
			return c.deleteFailure(batch[0], err)
		}
		if len(out.Errors) > 0 {
			refused := out.Errors[0]
			return c.deleteFailure(aws.ToString(refused.Key), &smithy.GenericAPIError{Code: aws.ToString(refused.Code), Message: aws.ToString(refused.Message)})
		}
	}
	return nil
}

func (c *client) DeleteIf(ctx context.Context, key, etag string) error {
	_, err := c.api.DeleteObject(ctx, &awss3.DeleteObjectInput{Bucket: c.bucket, Key: &key, IfMatch: c.spell(etag)})
	if conflicts(err) || hasCode(err, "NotImplemented", "InvalidArgument", "InvalidRequest") {
		return objectstore.ErrConflict
	}
	return c.deleteFailure(key, err)
}

func (c *client) deleteFailure(key string, err error) error {
	return failure("delete", key, "s3:DeleteObject on "+c.state+"*", err)
}

func hasCode(err error, codes ...string) bool {
	refused, ok := errors.AsType[smithy.APIError](err)
	return ok && slices.Contains(codes, refused.ErrorCode())
}

func failure(verb, name, permission string, err error) error {
	switch {
	case err == nil:
		return nil
	case hasCode(err, "NoSuchBucket"):
		return errors.New("the bucket does not exist; create it, or check Bucket and Endpoint")
	case hasCode(err, "PermanentRedirect", "AuthorizationHeaderMalformed"):
		return fmt.Errorf("cannot %s %s; check that Region is the bucket's: %w", verb, name, err)
	case hasCode(err, "AccessDenied", "AccessDeniedException", "Forbidden"):
		return fmt.Errorf("cannot %s %s: access is denied\nThe role needs %s. The service said: %w", verb, name, permission, err)
	}
	return fmt.Errorf("cannot %s %s: %w", verb, name, err)
}
