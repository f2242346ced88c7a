// Package s3 keeps state in Amazon S3, or in any store like it that has conditional writes.
// It shares its state and its lock with Terraform's s3 backend when that sets use_lockfile or dynamodb_table.
//
// Credentials come from the AWS SDK's usual sources, and never from the program.
package s3

import (
	"cmp"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/zclconf/go-cty/cty"

	"github.com/corbel-iac/corbel/infra"
	"github.com/corbel-iac/corbel/internal/program"
	"github.com/corbel-iac/corbel/runtime/internal/state/backend"
	"github.com/corbel-iac/corbel/runtime/internal/state/backend/objectstore"
)

// Config says where the state is. Bucket and Key are required.
type Config struct {
	// Bucket is the bare name of a bucket that exists, or the ARN of an access point.
	Bucket string
	// Key names the state of the default workspace.
	Key string
	// WorkspaceKeyPrefix puts other workspaces at PREFIX/NAME/KEY. Empty means "env:".
	WorkspaceKeyPrefix string

	// Region and Profile default to those of the environment.
	Region, Profile string
	// RoleARN is a role to assume before the bucket is used.
	RoleARN string

	// Endpoint is the URL of a store other than Amazon's.
	Endpoint string
	// UsePathStyle puts the bucket in the URL's path, and not in its host.
	UsePathStyle bool

	// Encrypt asks for server-side encryption of every object. KMSKeyID does so with that key.
	Encrypt  bool
	KMSKeyID string

	// DynamoDBTable is Terraform's dynamodb_table, whose lock is then taken too and whose digest is kept.
	// It is needed only to share the state with a configuration that does not set use_lockfile.
	DynamoDBTable string

	// Lease is how long the lock outlives a holder that has died. It is at least a second. Zero means a minute.
	Lease time.Duration
}

// New returns the backend, for [infra.StoreState] or [infra.RemoteState].
func New(c Config) infra.Backend { return objectstore.Backend[bucket]{Cloud: bucket(c)} }

type bucket Config

func init() { backend.Register[objectstore.Backend[bucket]]() }

func (b bucket) Block() (string, []program.BackendArgument) {
	var arguments backend.Arguments
	arguments.Text("bucket", b.Bucket)
	arguments.Text("key", b.Key)
	arguments.Text("workspace_key_prefix", b.WorkspaceKeyPrefix)
	arguments.Text("region", b.Region)
	arguments.Text("profile", b.Profile)
	arguments.Flag("encrypt", b.Encrypt || b.KMSKeyID != "")
	arguments.Text("kms_key_id", b.KMSKeyID)
	arguments.Text("dynamodb_table", b.DynamoDBTable)
	arguments.Flag("use_lockfile", true)
	arguments.Flag("use_path_style", b.UsePathStyle)
	if b.RoleARN != "" {
		arguments.Add("assume_role", cty.ObjectVal(map[string]cty.Value{"role_arn": cty.StringVal(b.RoleARN)}))
	}
	if b.Endpoint != "" && objectstore.PlainURL(b.Endpoint) {
		arguments.Add("endpoints", cty.ObjectVal(map[string]cty.Value{"s3": cty.StringVal(b.Endpoint)}))
		// Terraform would otherwise ask Amazon about another store's credentials and regions.
		for _, check := range []string{"credentials_validation", "region_validation", "requesting_account_id", "s3_checksum"} {
			arguments.Flag("skip_"+check, true)
		}
	}
	return "s3", arguments
}

func (b bucket) Check() error {
	switch {
	case b.Bucket == "" || b.Key == "":
		return errors.New("the s3 backend needs a Bucket and a Key")
	case strings.Contains(b.Bucket, "/") && !strings.HasPrefix(b.Bucket, "arn:"):
		return fmt.Errorf("the s3 backend's Bucket, %q, must be a bare name; the path belongs in Key", b.Bucket)
	case hasEmptyPart(b.Key):
		return fmt.Errorf("the s3 backend's Key, %q, must not start or end with a slash, or have two in a row", b.Key)
	case hasEmptyPart(b.workspacePrefix()):
		return fmt.Errorf("the s3 backend's WorkspaceKeyPrefix, %q, must not start or end with a slash, or have two in a row",
			b.WorkspaceKeyPrefix)
	case b.Endpoint != "" && !objectstore.PlainURL(b.Endpoint):
		return errors.New("the s3 backend's Endpoint must be an http or https URL without credentials")
	case b.lease() < time.Second:
		return fmt.Errorf("the s3 backend's Lease is %s, and must be at least a second", b.Lease)
	}
	return nil
}

func hasEmptyPart(key string) bool { return strings.Contains("/"+key+"/", "//") }

func (b bucket) lease() time.Duration    { return cmp.Or(b.Lease, time.Minute) }
func (b bucket) workspacePrefix() string { return cmp.Or(b.WorkspaceKeyPrefix, "env:") }

func (b bucket) Layout() objectstore.Layout {
	prefix := b.workspacePrefix() + "/"
	return objectstore.Layout{
		Package: "s3", Root: "s3://" + b.Bucket + "/", Lease: b.lease(), Prefix: prefix,
		Keys: func(workspace string) objectstore.Keys {
			key := prefix + workspace + "/" + b.Key
			if workspace == backend.DefaultWorkspace {
				key = b.Key
			}
			return objectstore.Keys{State: key, Stem: key}
		},
		Workspace: func(rest string) string {
			name, _, _ := strings.Cut(rest, "/")
			return name
		},
	}
}
