// Package backendblock reads the settings of a backend, as HCL has them, into the fields of its Go package.
// It knows the packages by name only, since a program links just those that it imports.
package backendblock

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"
)

// Parent is the import path that holds each backend's package.
const Parent = "github.com/corbel-iac/corbel/runtime/backend/"

type kind struct {
	pkg string
	// fields is by the dotted path of a setting. A field that is a bool ends in "?".
	fields map[string]string
	// idle lists the settings that change neither where the state is, nor who may write it, nor how it is protected.
	idle string
}

var kinds = map[string]kind{
	"local": {"local", map[string]string{"path": "Path", "workspace_dir": "WorkspaceDir"}, ""},
	"s3": {"s3", map[string]string{
		"bucket": "Bucket", "key": "Key", "workspace_key_prefix": "WorkspaceKeyPrefix", "region": "Region", "profile": "Profile",
		"assume_role.role_arn": "RoleARN", "role_arn": "RoleARN", "endpoints.s3": "Endpoint", "endpoint": "Endpoint",
		"use_path_style": "UsePathStyle?", "force_path_style": "UsePathStyle?", "encrypt": "Encrypt?", "kms_key_id": "KMSKeyID",
		"dynamodb_table": "DynamoDBTable",
	}, "use_lockfile max_retries retry_mode skip_credentials_validation skip_region_validation skip_requesting_account_id " +
		"skip_metadata_api_check skip_s3_checksum"},
	"pg": {"postgres", map[string]string{"conn_str": "URL", "schema_name": "Schema", "table_name": "Table"},
		"index_name skip_schema_creation skip_table_creation skip_index_creation"},
	"gcs": {"gcs", map[string]string{
		"bucket": "Bucket", "prefix": "Prefix", "impersonate_service_account": "ImpersonateServiceAccount",
		"kms_encryption_key": "KMSKey", "storage_custom_endpoint": "Endpoint",
	}, ""},
	"azurerm": {"azure", map[string]string{
		"storage_account_name": "StorageAccount", "container_name": "Container", "key": "Key", "environment": "Environment", "tenant_id": "TenantID",
	}, "resource_group_name subscription_id use_azuread_auth use_msi use_oidc"},
}

// Settings is a backend's Config.
type Settings struct {
	Package string
	// Fields holds strings and bools by their Go names. Those with zero values are left out.
	Fields map[string]any
	// Unsupported lists the settings that ask for something, and have no field. Each has a Refusal.
	Unsupported []string
}

// Read takes settings that are known, and have no marks. No error quotes one.
func Read(backend string, settings map[string]cty.Value) (Settings, error) {
	k, ok := kinds[backend]
	if !ok {
		return Settings{}, fmt.Errorf("the %s backend is not supported; Corbel has %s", backend, strings.Join(slices.Sorted(maps.Keys(kinds)), ", "))
	}
	s := Settings{Package: k.pkg, Fields: map[string]any{}}
	return s, s.read(k, "", settings)
}

func (s *Settings) read(k kind, prefix string, settings map[string]cty.Value) error {
	for _, name := range slices.Sorted(maps.Keys(settings)) {
		value, path := settings[name], prefix+name
		var err error
		switch t := value.Type(); {
		case value.IsNull() || slices.Contains(strings.Fields(k.idle), path):
		case path == "workspace_key_prefix" && value.RawEquals(cty.StringVal("")):
			// To OpenTofu that means no prefix, and in Go the usual one.
			s.Unsupported = append(s.Unsupported, path)
		case k.fields[path] != "":
			err = s.set(k.fields[path], path, value)
		case t.IsObjectType() || t.IsMapType():
			err = s.read(k, path+".", value.AsValueMap())
		case !isDefault(path, value):
			s.Unsupported = append(s.Unsupported, path)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// isDefault reports whether a setting means what leaving it out does.
func isDefault(path string, value cty.Value) bool {
	if value.CanIterateElements() {
		return value.LengthInt() == 0
	}
	text, err := convert.Convert(value, cty.String)
	return err == nil && (text.AsString() == "" || text.AsString() == strconv.FormatBool(path == "use_cli"))
}

func (s *Settings) set(field, path string, value cty.Value) error {
	t := cty.String
	field, isBool := strings.CutSuffix(field, "?")
	if isBool {
		t = cty.Bool
	}
	switch value, err := convert.Convert(value, t); {
	case err != nil:
		return fmt.Errorf("the backend's setting %s must be a %s", path, t.FriendlyName())
	case isBool && value.True():
		s.Fields[field] = true
	case !isBool && value.AsString() != "":
		s.Fields[field] = value.AsString()
	}
	return nil
}
