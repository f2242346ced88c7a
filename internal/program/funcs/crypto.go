package funcs

import (
	"crypto/rsa"
	"encoding/base64"
	"errors"
	"hash"
	"io"
	"strings"

	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function"
	"golang.org/x/crypto/ssh"
)

// digest is a hash and the way to spell its sum.
type digest struct {
	hash  func() hash.Hash
	spell func([]byte) string
}

func (d digest) of(content io.Reader) (string, error) {
	state := d.hash()
	_, err := io.Copy(state, content)
	return d.spell(state.Sum(nil)), err
}

func (d digest) ofText() function.Function {
	return textual(func(text string) (string, error) { return d.of(strings.NewReader(text)) }, "str")
}

func (d digest) ofFile() Function {
	return onPath(func(files directory, path string) (string, error) { return files.read(path, d.of) })
}

// rsaDecrypt is not taken from go-cty-funcs, whose version reads keys in only one of the three usual forms.
var rsaDecrypt = plain(cty.String, func(args []cty.Value) (cty.Value, error) {
	sealed, err := base64.StdEncoding.DecodeString(args[0].AsString())
	if err != nil {
		return cty.NilVal, function.NewArgError(0, err)
	}
	parsed, err := ssh.ParseRawPrivateKey([]byte(args[1].AsString()))
	if err != nil {
		return cty.NilVal, function.NewArgError(1, err)
	}
	key, ok := parsed.(*rsa.PrivateKey)
	if !ok {
		return cty.NilVal, function.NewArgError(1, errors.New("the key is not an RSA key"))
	}
	opened, err := key.Decrypt(nil, sealed, nil) // No options mean PKCS #1 v1.5.
	if err != nil {
		return cty.NilVal, err
	}
	text, err := asText(opened)
	return cty.StringVal(text), err
}, stringParameters("ciphertext", "privatekey")...)
