// Package gcs keeps state in Google Cloud Storage. It shares its state and its lock with Terraform's gcs backend.
//
// Credentials come from Terraform's variables of the environment or else from
// Application Default Credentials, and never from the program.
package gcs

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"path"
	"strings"
	"time"

	"github.com/corbel-iac/corbel/infra"
	"github.com/corbel-iac/corbel/internal/program"
	"github.com/corbel-iac/corbel/runtime/internal/state/backend"
	"github.com/corbel-iac/corbel/runtime/internal/state/backend/objectstore"
)

// Config says where the state is. Bucket is required.
type Config struct {
	// Bucket is the bare name of a bucket that exists.
	Bucket string
	// Prefix puts each workspace at PREFIX/NAME.tfstate. Give each stack its own.
	Prefix string

	// ImpersonateServiceAccount is the address of an account to act as. It defaults
	// to $GOOGLE_BACKEND_IMPERSONATE_SERVICE_ACCOUNT, and then to $GOOGLE_IMPERSONATE_SERVICE_ACCOUNT.
	ImpersonateServiceAccount string
	// KMSKey is the Cloud KMS key of every object but the lock, as projects/P/locations/L/keyRings/R/cryptoKeys/K.
	// It defaults to $GOOGLE_KMS_ENCRYPTION_KEY.
	KMSKey string
	// Endpoint is the URL of a private endpoint or an emulator. It defaults to
	// $GOOGLE_BACKEND_STORAGE_CUSTOM_ENDPOINT, and then to $GOOGLE_STORAGE_CUSTOM_ENDPOINT.
	Endpoint string

	// Lease is how long the lock outlives a holder that has died. It is at least five seconds. Zero means a minute.
	Lease time.Duration
}

// New returns the backend, for [infra.StoreState] or [infra.RemoteState].
func New(c Config) infra.Backend { return objectstore.Backend[bucket]{Cloud: bucket(c)} }

// leastLease keeps the renewals of the lock within the service's limit of one write a second.
const leastLease = (objectstore.RenewalsPerLease + 1) * time.Second

const stateSuffix = ".tfstate"

type bucket Config

func init() { backend.Register[objectstore.Backend[bucket]]() }

func (b bucket) Block() (string, []program.BackendArgument) {
	var arguments backend.Arguments
	arguments.Text("bucket", b.Bucket)
	arguments.Text("prefix", b.Prefix)
	arguments.Text("impersonate_service_account", b.ImpersonateServiceAccount)
	arguments.Text("kms_encryption_key", b.KMSKey)
	if objectstore.PlainURL(b.Endpoint) {
		arguments.Text("storage_custom_endpoint", apiURL(b.Endpoint))
	}
	return "gcs", arguments
}

// apiURL completes a plain URL that names only a host.
func apiURL(endpoint string) string {
	if u, _ := url.Parse(endpoint); strings.Trim(u.Path, "/") == "" {
		return u.JoinPath("storage/v1/").String()
	}
	return endpoint
}

func (b bucket) Check() error {
	switch {
	case b.Bucket == "":
		return errors.New("the gcs backend needs a Bucket")
	case strings.Contains(b.Bucket, "/"):
		return fmt.Errorf("the gcs backend's Bucket, %q, must be a bare name; the path belongs in Prefix", b.Bucket)
	case b.folder() != "" && path.Clean("/"+b.folder())+"/" != "/"+b.folder():
		return fmt.Errorf("the gcs backend's Prefix, %q, must not have two slashes in a row, or a part that is only dots", b.Prefix)
	case b.endpoint() != "" && !objectstore.PlainURL(b.endpoint()):
		return errors.New("the gcs backend's Endpoint must be an http or https URL without credentials")
	case b.lease() < leastLease:
		return fmt.Errorf("the gcs backend's Lease is %s, and must be at least %s", b.Lease, leastLease)
	}
	return nil
}

func (b bucket) lease() time.Duration { return cmp.Or(b.Lease, time.Minute) }

func (b bucket) endpoint() string {
	return cmp.Or(b.Endpoint, fromEnvironment("STORAGE_CUSTOM_ENDPOINT"))
}

// folder is empty, or ends in a slash. Like Terraform, it overlooks slashes around the prefix.
func (b bucket) folder() string { return strings.TrimPrefix(strings.Trim(b.Prefix, "/")+"/", "/") }

func (b bucket) Layout() objectstore.Layout {
	return objectstore.Layout{
		Package: "gcs", Root: "gs://" + b.Bucket + "/", Lease: b.lease(), Prefix: b.folder(), Delimiter: "/",
		Keys: func(workspace string) objectstore.Keys {
			key := b.folder() + workspace + stateSuffix
			return objectstore.Keys{State: key, Stem: key}
		},
		Workspace: func(rest string) string { return strings.TrimSuffix(rest, stateSuffix) },
	}
}
