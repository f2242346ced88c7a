package journal

import (
	"bytes"
	"context"
	"encoding/base64"
	"encoding/binary"
	"fmt"

	"github.com/corbel-iac/corbel/runtime/internal/keyring"
)

// In an encrypted journal, each record's JSON is encrypted along with the record's number, and is
// in base64. The key is the journal's own. It stands before the first record's text, and a space.

func place(number int) []byte { return binary.BigEndian.AppendUint64(nil, uint64(number)) }

func encrypt(key *keyring.Subkey, number int, payload []byte) []byte {
	var out []byte
	if number == 0 {
		out = append(append(out, key.Sealed...), ' ')
	}
	return base64.StdEncoding.AppendEncode(out, key.Seal(nil, nil, payload, place(number)))
}

// decrypt replaces each of the records, of which there is at least one, with its JSON.
func decrypt(ctx context.Context, keys keyring.Ring, records [][]byte) error {
	space := bytes.LastIndexByte(records[0], ' ')
	key, err := keys.OpenSubkey(ctx, records[0][:max(space, 0)])
	if err != nil {
		return keyring.About("the journal", err)
	}
	records[0] = records[0][space+1:]
	for i, record := range records {
		sealed, err := base64.StdEncoding.Strict().AppendDecode(nil, record)
		if err == nil {
			records[i], err = key.Open(nil, nil, sealed, place(i))
		}
		if err != nil {
			return fmt.Errorf("the journal is damaged: line %d was changed, or is out of its place", i+2)
		}
	}
	return nil
}
