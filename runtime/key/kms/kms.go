// Package kms encrypts state under a key in AWS KMS. It is OpenTofu's aws_kms key provider,
// which TF_ENCRYPTION and included HCL can name once the program imports this package.
//
// Credentials come from the AWS SDK's usual sources. They need kms:GenerateDataKey and kms:Decrypt on the key.
package kms

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	awshttp "github.com/aws/aws-sdk-go-v2/aws/transport/http"
	awsconfig "github.com/aws/aws-sdk-go-v2/config"
	"github.com/aws/aws-sdk-go-v2/credentials"
	"github.com/aws/aws-sdk-go-v2/credentials/stscreds"
	awskms "github.com/aws/aws-sdk-go-v2/service/kms"
	"github.com/aws/aws-sdk-go-v2/service/kms/types"
	"github.com/aws/aws-sdk-go-v2/service/sts"
	"github.com/zclconf/go-cty/cty"

	"github.com/corbel-iac/corbel/infra"
	"github.com/corbel-iac/corbel/internal/encryption"
	"github.com/corbel-iac/corbel/runtime/internal/keyring"
)

const (
	kind           = "aws_kms"
	requestTimeout = 30 * time.Second
)

// Config says which key to use. KeyID is required.
type Config struct {
	// KeyID is the ID, the ARN or the alias of a symmetric key, such as "alias/state".
	KeyID string
	// Region and Profile default to those of the environment.
	Region, Profile string
	// RoleARN is a role to assume before the key is used.
	RoleARN string
}

// New returns the key, for [infra.Encrypt] or [infra.DecryptWith]. Files record the name, so keep it.
func New(name string, c Config) infra.Key {
	arguments := map[string]cty.Value{
		"kms_key_id": cty.StringVal(c.KeyID), "key_spec": cty.StringVal(string(types.DataKeySpecAes256)),
		"region": cty.StringVal(c.Region), "profile": cty.StringVal(c.Profile),
	}
	if c.RoleARN != "" {
		arguments["assume_role"] = cty.ObjectVal(map[string]cty.Value{"role_arn": cty.StringVal(c.RoleARN)})
	}
	return encryption.NewKey(kind, name, arguments)
}

func init() { keyring.Register(kind, open) }

type source struct {
	keyID, spec, region, profile string
	static                       aws.Credentials
	role, context                map[string]string
	retries                      int
}

type metadata struct {
	Ciphertext []byte            `json:"ciphertext_blob"`
	Context    map[string]string `json:"encryption_context,omitempty"`
}

func open(a *keyring.Arguments) keyring.Source {
	s := &source{retries: 4}
	keyring.Take(a, "kms_key_id", &s.keyID)
	keyring.Take(a, "key_spec", &s.spec)
	keyring.Take(a, "encryption_context", &s.context)
	keyring.Take(a, "region", &s.region)
	keyring.Take(a, "profile", &s.profile)
	keyring.Take(a, "access_key", &s.static.AccessKeyID)
	keyring.Take(a, "secret_key", &s.static.SecretAccessKey)
	keyring.Take(a, "token", &s.static.SessionToken)
	keyring.Take(a, "assume_role", &s.role)
	keyring.Take(a, "max_retries", &s.retries)
	// These turn off requests that Corbel never makes.
	keyring.Take(a, "skip_credentials_validation", new(bool))
	keyring.Take(a, "skip_requesting_account_id", new(bool))
	a.Require(s.keyID != "", "the ID of the KMS key is empty")
	a.Require(s.spec == string(types.DataKeySpecAes256) || s.spec == string(types.DataKeySpecAes128), "key_spec must be AES_256 or AES_128")
	for name := range s.role {
		a.Require(name == "role_arn" || name == "session_name" || name == "external_id", "assume_role may have role_arn, session_name and external_id")
	}
	return s
}

func (s *source) client(ctx context.Context) (*awskms.Client, error) {
	options := []func(*awsconfig.LoadOptions) error{
		awsconfig.WithRegion(s.region), awsconfig.WithSharedConfigProfile(s.profile), awsconfig.WithRetryMaxAttempts(1 + max(s.retries, 0)),
		awsconfig.WithHTTPClient(awshttp.NewBuildableClient().WithTimeout(requestTimeout)),
	}
	if s.static.AccessKeyID != "" {
		options = append(options, awsconfig.WithCredentialsProvider(credentials.StaticCredentialsProvider{Value: s.static}))
	}
	settings, err := awsconfig.LoadDefaultConfig(ctx, options...)
	if err != nil {
		return nil, fmt.Errorf("cannot load the AWS settings: %w", err)
	}
	if settings.Region == "" {
		return nil, errors.New("the key has no region; set Region, or AWS_REGION in the environment")
	}
	if s.role != nil {
		assumed := stscreds.NewAssumeRoleProvider(sts.NewFromConfig(settings), s.role["role_arn"], func(o *stscreds.AssumeRoleOptions) {
			o.RoleSessionName = s.role["session_name"]
			if id := s.role["external_id"]; id != "" {
				o.ExternalID = &id
			}
		})
		settings.Credentials = aws.NewCredentialsCache(assumed)
	}
	return awskms.NewFromConfig(settings), nil
}

func (s *source) NewKey(ctx context.Context) (key, stored []byte, err error) {
	client, err := s.client(ctx)
	if err != nil {
		return nil, nil, err
	}
	made, err := client.GenerateDataKey(ctx, &awskms.GenerateDataKeyInput{KeyId: &s.keyID, KeySpec: types.DataKeySpec(s.spec), EncryptionContext: s.context})
	if err != nil {
		return nil, nil, err
	}
	stored, err = json.Marshal(metadata{made.CiphertextBlob, s.context})
	return made.Plaintext, stored, err
}

func (s *source) Key(ctx context.Context, stored []byte) ([]byte, error) {
	var m metadata
	if json.Unmarshal(stored, &m) != nil || len(m.Ciphertext) == 0 {
		return nil, keyring.ErrMetadata
	}
	client, err := s.client(ctx)
	if err != nil {
		return nil, err
	}
	found, err := client.Decrypt(ctx, &awskms.DecryptInput{KeyId: &s.keyID, CiphertextBlob: m.Ciphertext, EncryptionContext: m.Context})
	if _, damaged := errors.AsType[*types.InvalidCiphertextException](err); damaged {
		return nil, fmt.Errorf("%w: KMS did not make them", keyring.ErrMetadata)
	}
	if err != nil {
		return nil, err
	}
	return found.Plaintext, nil
}
