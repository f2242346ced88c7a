package azure

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"strings"
	"time"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore"
	"github.com/Azure/azure-sdk-for-go/sdk/azcore/policy"
	"github.com/Azure/azure-sdk-for-go/sdk/azidentity"
	"github.com/Azure/azure-sdk-for-go/sdk/storage/azblob/container"

	"github.com/corbel-iac/corbel/runtime/internal/state/backend/objectstore"
)

// open takes the first credentials that there are, in Terraform's order.
func (a account) open() (*container.Client, error) {
	options := &container.ClientOptions{ClientOptions: azcore.ClientOptions{
		Transport: &http.Client{Transport: objectstore.Transport()},
		Retry:     policy.RetryOptions{MaxRetries: objectstore.Attempts - 1, RetryDelay: 350 * time.Millisecond},
	}}
	if key := strings.TrimSpace(os.Getenv("ARM_ACCESS_KEY")); key != "" {
		shared, err := container.NewSharedKeyCredential(a.StorageAccount, key)
		if err != nil {
			return nil, errors.New("ARM_ACCESS_KEY is not a storage account's key: it is not base64")
		}
		return container.NewClientWithSharedKeyCredential(a.containerURL(), shared, options)
	}
	if token := strings.TrimSpace(os.Getenv("ARM_SAS_TOKEN")); token != "" {
		return container.NewClientWithNoCredential(a.containerURL()+"?"+strings.TrimPrefix(token, "?"), options)
	}
	identity, err := a.identity()
	if err != nil {
		return nil, noCredentials{err}
	}
	return container.NewClient(a.containerURL(), explained{identity}, options)
}

func (a account) identity() (azcore.TokenCredential, error) {
	var options azcore.ClientOptions
	// The public cloud is the default, which leaves room for AZURE_AUTHORITY_HOST.
	if a.environment() != "public" {
		options.Cloud = environments[a.environment()].login
	}
	tenant, client := cmp.Or(a.TenantID, os.Getenv("ARM_TENANT_ID")), os.Getenv("ARM_CLIENT_ID")
	secret, token, tokenFile := os.Getenv("ARM_CLIENT_SECRET"), os.Getenv("ARM_OIDC_TOKEN"), os.Getenv("ARM_OIDC_TOKEN_FILE_PATH")
	switch {
	case secret != "":
		return azidentity.NewClientSecretCredential(tenant, client, secret, &azidentity.ClientSecretCredentialOptions{ClientOptions: options})
	case token != "":
		return azidentity.NewClientAssertionCredential(tenant, client, func(context.Context) (string, error) { return token, nil },
			&azidentity.ClientAssertionCredentialOptions{ClientOptions: options})
	case tokenFile != "":
		return azidentity.NewWorkloadIdentityCredential(&azidentity.WorkloadIdentityCredentialOptions{
			ClientOptions: options, TenantID: tenant, ClientID: client, TokenFilePath: tokenFile,
		})
	}
	return azidentity.NewDefaultAzureCredential(&azidentity.DefaultAzureCredentialOptions{ClientOptions: options, TenantID: tenant})
}

// explained marks the failures of a credential, which otherwise surface as those of a request.
type explained struct{ azcore.TokenCredential }

func (e explained) GetToken(ctx context.Context, options policy.TokenRequestOptions) (azcore.AccessToken, error) {
	token, err := e.TokenCredential.GetToken(ctx, options)
	if err != nil && ctx.Err() == nil {
		err = noCredentials{err}
	}
	return token, err
}

type noCredentials struct{ cause error }

func (e noCredentials) Error() string {
	return fmt.Sprintf("there are no Azure credentials that work: %v\n"+
		`Run "az login", or set ARM_TENANT_ID, ARM_CLIENT_ID and ARM_CLIENT_SECRET, or ARM_ACCESS_KEY`, e.cause)
}
