package install

import (
	"bytes"
	"errors"
	"regexp"
	"strings"

	"github.com/ProtonMail/go-crypto/openpgp"
	pgperrors "github.com/ProtonMail/go-crypto/openpgp/errors"

	"github.com/corbel-iac/corbel/internal/diag"
)

const tamperingAdvice = "Nothing was installed. The files may have been tampered with: tell whoever publishes or mirrors the provider."

type signingKey struct {
	Armor string `json:"ascii_armor"`
}

type signer struct {
	id      string
	expired bool
}

// checkSignature accepts expired keys, since old releases are not signed again.
func checkSignature(signed, signature []byte, keys []signingKey) (signer, error) {
	var ring openpgp.EntityList
	for _, key := range keys {
		// A key that cannot be read has signed nothing, but another one may have.
		entities, _ := openpgp.ReadArmoredKeyRing(strings.NewReader(key.Armor))
		ring = append(ring, entities...)
	}
	if len(ring) == 0 {
		return signer{}, diag.Errorf(diag.Pos{}, "the registry gives no usable key to check the signature with").Mend(tamperingAdvice)
	}
	entity, err := openpgp.CheckDetachedSignature(ring, bytes.NewReader(signed), bytes.NewReader(signature), nil)
	expired := errors.Is(err, pgperrors.ErrKeyExpired) || errors.Is(err, pgperrors.ErrSignatureExpired)
	if entity == nil || err != nil && !expired {
		return signer{}, diag.Errorf(diag.Pos{}, "the signature of the checksum list is not valid: %v", err).Mend(tamperingAdvice)
	}
	return signer{entity.PrimaryKey.KeyIdString(), expired}, nil
}

var checksumLine = regexp.MustCompile(`(?m)^([0-9a-fA-F]{64})[ \t]+\*?([^\r\n]+)\r?$`)

// checkListed returns all hashes of a checksum list, if it has this one for the file.
func checkListed(list []byte, filename, shasum string) ([]string, error) {
	var hashes []string
	listed := false
	for _, line := range checksumLine.FindAllStringSubmatch(string(list), -1) {
		hashes = append(hashes, zipScheme+strings.ToLower(line[1]))
		listed = listed || line[2] == filename && strings.EqualFold(line[1], shasum)
	}
	if !listed {
		return nil, diag.Errorf(diag.Pos{}, "the registry's checksum for %q is not in the publisher's checksum list", filename).Mend(tamperingAdvice)
	}
	return hashes, nil
}
