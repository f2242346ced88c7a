// Package azure keeps state in Azure Blob Storage. It shares its state and its lock with Terraform's azurerm backend.
//
// Credentials come from Terraform's variables of the environment or else from
// the Azure SDK's default chain, and never from the program.
package azure

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"regexp"
	"strings"
	"time"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore/cloud"

	"github.com/corbel-iac/corbel/infra"
	"github.com/corbel-iac/corbel/internal/program"
	"github.com/corbel-iac/corbel/runtime/internal/state/backend"
	"github.com/corbel-iac/corbel/runtime/internal/state/backend/objectstore"
)

// Config says where the state is. StorageAccount, Container and Key are required.
type Config struct {
	// StorageAccount and Container must exist.
	StorageAccount, Container string
	// Key names the state of the default workspace. Another's is KEYenv:NAME.
	Key string

	// Environment is "public", "usgovernment" or "china". It defaults to $ARM_ENVIRONMENT, and then to "public".
	Environment string
	// TenantID is the storage account's tenant, if the credentials have another by default. It defaults to $ARM_TENANT_ID.
	TenantID string
	// Endpoint is the account's URL, in place of the one that its name gives. Terraform has no such setting, so it is not exported.
	Endpoint string

	// Lease is how long the lock outlives a holder that has died: from 15 seconds to a minute. Zero means a minute.
	Lease time.Duration
}

// New returns the backend, for [infra.StoreState] or [infra.RemoteState].
func New(c Config) infra.Backend { return objectstore.Backend[account]{Cloud: account(c)} }

// The service's limits for a lease that ends.
const (
	shortestLease = 15 * time.Second
	longestLease  = time.Minute
)

// environment is one of Azure's clouds.
type environment struct {
	domain string
	login  cloud.Configuration
}

var environments = map[string]environment{
	"public":       {"core.windows.net", cloud.AzurePublic},
	"usgovernment": {"core.usgovcloudapi.net", cloud.AzureGovernment},
	"china":        {"core.chinacloudapi.cn", cloud.AzureChina},
}

var (
	accountName   = regexp.MustCompile(`^[a-z0-9]{3,24}$`)
	containerName = regexp.MustCompile(`^[a-z0-9][a-z0-9-]{2,62}$`)
)

type account Config

func init() { backend.Register[objectstore.Backend[account]]() }

func (a account) Block() (string, []program.BackendArgument) {
	var arguments backend.Arguments
	arguments.Text("storage_account_name", a.StorageAccount)
	arguments.Text("container_name", a.Container)
	arguments.Text("key", a.Key)
	arguments.Text("environment", a.Environment)
	arguments.Text("tenant_id", a.TenantID)
	// Terraform would otherwise want a resource group, to look up the account's key.
	arguments.Flag("use_azuread_auth", true)
	return "azurerm", arguments
}

func (a account) Check() error {
	switch {
	case a.StorageAccount == "" || a.Container == "" || a.Key == "":
		return errors.New("the azure backend needs a StorageAccount, a Container and a Key")
	case !accountName.MatchString(a.StorageAccount):
		return errors.New("the azure backend's StorageAccount must be a bare name, of 3 to 24 lower-case letters and digits")
	case !containerName.MatchString(a.Container):
		return errors.New("the azure backend's Container must be a bare name, of 3 to 63 lower-case letters, digits and dashes")
	case strings.Contains("/"+a.Key+"/", "//") || strings.Contains(a.Key, `\`):
		return fmt.Errorf("the azure backend's Key, %q, must not start or end with a slash, have two in a row, or have a backslash", a.Key)
	case environments[a.environment()].domain == "":
		return fmt.Errorf(`the azure backend's Environment is %q, and must be "public", "usgovernment" or "china"`, a.environment())
	case a.Endpoint != "" && !objectstore.PlainURL(a.Endpoint):
		return errors.New("the azure backend's Endpoint must be an http or https URL without credentials")
	case a.lease() < shortestLease || a.lease() > longestLease:
		return fmt.Errorf("the azure backend's Lease is %s, and must be from %s to %s", a.Lease, shortestLease, longestLease)
	}
	return nil
}

func (a account) lease() time.Duration { return cmp.Or(a.Lease, longestLease) }

func (a account) environment() string {
	return strings.ToLower(cmp.Or(a.Environment, os.Getenv("ARM_ENVIRONMENT"), "public"))
}

func (a account) containerURL() string {
	root := cmp.Or(a.Endpoint, "https://"+a.StorageAccount+".blob."+environments[a.environment()].domain)
	return strings.TrimSuffix(root, "/") + "/" + a.Container
}

func (a account) Layout() objectstore.Layout {
	prefix := a.Key + "env:"
	return objectstore.Layout{
		Package: "azure", Root: a.containerURL() + "/", Lease: a.lease(), Prefix: prefix, Delimiter: "/",
		Keys: func(workspace string) objectstore.Keys {
			// Terraform would take a backup beside a named workspace's state for another workspace.
			keys := objectstore.Keys{State: prefix + workspace, Stem: a.Key + ".corbel/" + workspace}
			if workspace == backend.DefaultWorkspace {
				keys.State = a.Key
			}
			return keys
		},
		Workspace: func(rest string) string { return rest },
	}
}
