// Package fake stands between the engine and real providers, for users' tests.
// The providers validate and plan. What would create or read an object is answered here.
package fake

import (
	"os"
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/corbel-iac/corbel/internal/addrs"
	"github.com/corbel-iac/corbel/internal/provider"
	"github.com/corbel-iac/corbel/internal/scenario"
)

// Cloud keeps no objects: the state is all there is.
type Cloud struct {
	// Home is an empty directory for the providers.
	Home  string
	Facts scenario.Facts
}

// Environ is the providers' environment, which leads them to no credentials.
func (c *Cloud) Environ() []string {
	kept := slices.DeleteFunc(os.Environ(), func(entry string) bool {
		return !strings.HasPrefix(entry, "CORBEL_") && !strings.HasPrefix(entry, "TF_LOG") && !strings.HasPrefix(entry, "TMPDIR=")
	})
	return append(kept, "HOME="+c.Home, "AWS_DEFAULT_REGION=us-east-1", "AWS_EC2_METADATA_DISABLED=true")
}

// Wrap takes a provider that cannot reach the network.
func (c *Cloud) Wrap(source addrs.Source, client provider.Provider) provider.Provider {
	return &faked{Provider: client, process: &process{cloud: c, source: source}}
}

// knowledge is what it takes to use a provider without its remote side, by the provider's type.
type knowledge struct {
	// settings take the place of the program's. cty.NilVal takes one away.
	settings map[string]cty.Value
	// computations are the data sources that ask nobody.
	computations []string
}

var known = map[string]knowledge{
	"aws": {
		settings: map[string]cty.Value{
			"access_key": cty.StringVal("fake"), "secret_key": cty.StringVal("fake"), "max_retries": cty.NumberIntVal(1),
			"skip_credentials_validation": cty.True, "skip_requesting_account_id": cty.True, "skip_metadata_api_check": cty.StringVal("true"),
			"token": cty.NilVal, "profile": cty.NilVal, "shared_config_files": cty.NilVal, "shared_credentials_files": cty.NilVal,
			"assume_role": cty.NilVal, "assume_role_with_web_identity": cty.NilVal, "custom_ca_bundle": cty.NilVal,
			"allowed_account_ids": cty.NilVal, "forbidden_account_ids": cty.NilVal,
		},
		computations: []string{"aws_arn", "aws_default_tags", "aws_iam_policy_document", "aws_partition", "aws_region", "aws_service_principal"},
	},
}

// offline changes the settings that the provider's version has.
func (k knowledge) offline(settings, empty cty.Value) cty.Value {
	members := settings.AsValueMap()
	for name, value := range k.settings {
		switch old, has := members[name]; {
		case has && value.Type() == cty.NilType:
			members[name] = empty.GetAttr(name)
		case has && value.Type().Equals(old.Type()):
			members[name] = value
		}
	}
	return cty.ObjectVal(members)
}
