package backendblock

import (
	"strings"

	"github.com/corbel-iac/corbel/internal/diag"
)

// These are by package and setting, and name the variable of the environment that both Corbel and OpenTofu take in its place.
var (
	credentials = map[string]string{
		"s3.access_key": "AWS_ACCESS_KEY_ID", "s3.secret_key": "AWS_SECRET_ACCESS_KEY", "s3.token": "AWS_SESSION_TOKEN",
		"gcs.credentials": "GOOGLE_BACKEND_CREDENTIALS", "gcs.access_token": "GOOGLE_OAUTH_ACCESS_TOKEN",
		"azure.access_key": "ARM_ACCESS_KEY", "azure.sas_token": "ARM_SAS_TOKEN", "azure.client_id": "ARM_CLIENT_ID",
		"azure.client_secret": "ARM_CLIENT_SECRET", "azure.oidc_token": "ARM_OIDC_TOKEN", "azure.oidc_token_file_path": "ARM_OIDC_TOKEN_FILE_PATH",
	}
	variables = map[string]string{
		"s3.shared_credentials_file": "AWS_SHARED_CREDENTIALS_FILE", "s3.shared_credentials_files": "AWS_SHARED_CREDENTIALS_FILE",
		"s3.shared_config_files": "AWS_CONFIG_FILE", "s3.custom_ca_bundle": "AWS_CA_BUNDLE",
		"s3.endpoints.dynamodb": "AWS_ENDPOINT_URL_DYNAMODB", "s3.dynamodb_endpoint": "AWS_ENDPOINT_URL_DYNAMODB",
		"s3.endpoints.sts": "AWS_ENDPOINT_URL_STS", "s3.sts_endpoint": "AWS_ENDPOINT_URL_STS",
		"s3.endpoints.iam": "AWS_ENDPOINT_URL_IAM", "s3.iam_endpoint": "AWS_ENDPOINT_URL_IAM",
		"s3.use_fips_endpoint": "AWS_USE_FIPS_ENDPOINT", "s3.use_dualstack_endpoint": "AWS_USE_DUALSTACK_ENDPOINT",
		"s3.http_proxy": "HTTP_PROXY", "s3.https_proxy": "HTTPS_PROXY", "s3.no_proxy": "NO_PROXY",
		"gcs.encryption_key": "GOOGLE_ENCRYPTION_KEY",
	}
)

// IsCredential reports whether an unsupported setting is part of a login, which the environment can give.
func (s Settings) IsCredential(setting string) bool { return credentials[s.Package+"."+setting] != "" }

// Refusal is the error for an unsupported setting, with the way on.
func (s Settings) Refusal(setting string, pos diag.Pos) diag.Diagnostic {
	refusal := diag.Errorf(pos, "Corbel cannot honour the backend's setting %s", setting)
	name := s.Package + "." + setting
	switch variable := credentials[name] + variables[name]; {
	case variable != "":
		return refusal.Mend("Remove it, and set %s in the environment.", variable)
	case strings.HasPrefix(setting, "assume_role") || setting == "session_name" || setting == "external_id":
		return refusal.Mend("Of a role, it takes only role_arn. Describe the role in a profile of the AWS configuration file, and name that with profile.")
	case strings.HasSuffix(setting, "_account_ids"):
		return refusal.Mend("It does not check the account. Fix that with assume_role's role_arn or with the bucket's policy, and remove the setting.")
	case setting == "sse_customer_key":
		return refusal.Mend("Move the state to kms_key_id, or to an encryption block, with OpenTofu first.")
	case setting == "workspace_key_prefix":
		return refusal.Mend("It cannot be empty. Move the workspaces below a prefix with OpenTofu's init -migrate-state.")
	default:
		return refusal.Mend("It may decide where the state is, who may write it or how it is protected. Remove it if the state can do without.")
	}
}
