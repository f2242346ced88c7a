package funcs

import (
	"bytes"
	"compress/gzip"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"net/url"
	"strings"
	"unicode/utf8"

	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/ianaindex"

	"github.com/corbel-iac/corbel/internal/pack"
)

func asText(decoded []byte) (string, error) {
	if !utf8.Valid(decoded) {
		return "", errors.New("the decoded bytes are not UTF-8 text")
	}
	return string(decoded), nil
}

// base64Decode is not taken from go-cty-funcs, whose version logs what it decoded.
func base64Decode(text string) (string, error) {
	decoded, err := base64.StdEncoding.DecodeString(text)
	if err != nil {
		return "", err
	}
	return asText(decoded)
}

func base64Gzip(text string) (string, error) {
	return base64.StdEncoding.EncodeToString(pack.Gzip([]byte(text))), nil
}

func base64Gunzip(text string) (string, error) {
	packed, err := gzip.NewReader(base64.NewDecoder(base64.StdEncoding, strings.NewReader(text)))
	if err != nil {
		return "", fmt.Errorf("the text is not gzip data in base64: %w", err)
	}
	unpacked, err := io.ReadAll(io.LimitReader(packed, MaxText+1))
	if err != nil {
		return "", fmt.Errorf("the gzip data is damaged: %w", err)
	}
	if err := CheckText(len(unpacked)); err != nil {
		return "", err
	}
	return asText(unpacked)
}

func urlDecode(text string) (string, error) {
	decoded, err := url.QueryUnescape(text)
	if err != nil {
		return "", err
	}
	return asText([]byte(decoded))
}

// inCharset defines a function of a text and the IANA name of a character set.
func inCharset(parameter string, compute func(string, encoding.Encoding) (string, error)) function.Function {
	return plain(cty.String, func(args []cty.Value) (cty.Value, error) {
		charset, _ := ianaindex.IANA.Encoding(args[1].AsString())
		if charset == nil {
			return cty.NilVal, function.NewArgErrorf(1, "%q is not the IANA name of a supported encoding", args[1].AsString())
		}
		result, err := compute(args[0].AsString(), charset)
		return cty.StringVal(result), err
	}, stringParameters(parameter, "encoding")...)
}

var textEncodeBase64 = inCharset("string", func(text string, charset encoding.Encoding) (string, error) {
	encoded, err := charset.NewEncoder().Bytes([]byte(text))
	if err != nil {
		return "", errors.New("the text has characters that the encoding lacks")
	}
	return base64.StdEncoding.EncodeToString(encoded), nil
})

var textDecodeBase64 = inCharset("source", func(text string, charset encoding.Encoding) (string, error) {
	encoded, err := base64.StdEncoding.DecodeString(text)
	if err != nil {
		return "", err
	}
	// Decoders put the replacement character for what they cannot read.
	decoded, err := charset.NewDecoder().Bytes(encoded)
	if err != nil || bytes.ContainsRune(decoded, utf8.RuneError) {
		return "", errors.New("the bytes are not text in that encoding")
	}
	return string(decoded), nil
})
