package keyring

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"io"

	"github.com/go-faster/jx"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const envelopeVersion = "v0"

// envelope is an encrypted file, as OpenTofu has it.
type envelope struct {
	*identity
	// Metadata is by the name of a key provider.
	Metadata map[string][]byte `json:"meta"`
	data     []byte
}

// identity is what the envelope of a state repeats in clear.
type identity struct {
	Serial  uint64 `json:"serial"`
	Lineage string `json:"lineage"`
}

// encode appends the data itself, which is too large to be copied about.
func (e envelope) encode() []byte {
	head, _ := json.Marshal(e)
	const before, after = `,"encrypted_data":"`, `","encryption_version":"` + envelopeVersion + `"}`
	out := make([]byte, 0, len(head)+len(before)+base64.StdEncoding.EncodedLen(len(e.data))+len(after))
	out = append(append(out, head[:len(head)-1]...), before...)
	return append(base64.StdEncoding.AppendEncode(out, e.data), after...)
}

var errEnough = errors.New("the rest need not be read")

// decoder allows for the byte order mark that PowerShell's redirection and some editors add.
func decoder(file []byte) *jx.Decoder {
	if !bytes.HasPrefix(file, []byte("{")) {
		file, _, _ = transform.Bytes(unicode.BOMOverride(transform.Nop), file)
	}
	return jx.DecodeBytes(file)
}

// decodeEnvelope returns nil for a file that does not start as an envelope.
func decodeEnvelope(file []byte) (*envelope, error) {
	e, d := &envelope{identity: &identity{}, Metadata: map[string][]byte{}}, decoder(file)
	encrypted, version := false, ""
	err := d.Obj(func(d *jx.Decoder, key string) (err error) {
		encrypted = encrypted || key == "meta" || key == "encrypted_data" || key == "encryption_version"
		switch key {
		case "meta":
			return d.Obj(func(d *jx.Decoder, name string) (err error) {
				e.Metadata[name], err = decodeBase64(d)
				return err
			})
		case "encrypted_data":
			e.data, err = decodeBase64(d)
		case "encryption_version":
			version, err = d.Str()
		case "version":
			return errEnough
		default:
			return e.member(d, key)
		}
		return err
	})
	switch {
	case !encrypted:
		return nil, nil
	case err != nil || d.Skip() != io.EOF || version == "" || e.data == nil: //nolint:errorlint // a wrapped one means a partial value
		return nil, &Refusal{"is encrypted, but damaged or cut short"}
	case version != envelopeVersion:
		return nil, &Refusal{fmt.Sprintf("has encryption version %.20q, and Corbel reads %s", version, envelopeVersion)}
	}
	return e, nil
}

func decodeBase64(d *jx.Decoder) ([]byte, error) {
	text, err := d.StrBytes()
	if err != nil {
		return nil, err
	}
	return base64.StdEncoding.Strict().AppendDecode(nil, text)
}

// member skips a key that is not its own.
func (i *identity) member(d *jx.Decoder, key string) (err error) {
	switch key {
	case "serial":
		i.Serial, err = d.UInt64()
	case "lineage":
		i.Lineage, err = d.Str()
	default:
		err = d.Skip()
	}
	return err
}

// identityOf reads as much of a state as it needs. Finding damage is left to the state's reader.
func identityOf(state []byte) *identity {
	found := &identity{}
	_ = decoder(state).Obj(func(d *jx.Decoder, key string) error {
		if found.Serial != 0 && found.Lineage != "" {
			return errEnough
		}
		return found.member(d, key)
	})
	return found
}

// Lineage returns the one that an encrypted state shows. It is empty for any other file.
func Lineage(file []byte) string {
	if e, _ := decodeEnvelope(file); e != nil {
		return e.Lineage
	}
	return ""
}

// StartsSealed reports whether a file starts as those that Seal makes. An encrypted state does not.
func StartsSealed(head []byte) bool { return bytes.HasPrefix(head, []byte(`{"meta":`)) }
