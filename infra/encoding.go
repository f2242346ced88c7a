package infra

import (
	"github.com/corbel-iac/corbel/internal/frontend/golang/govalue"
)

// JSONEncode returns v as JSON, with its keys sorted. See [AnyOf] for what v may be.
func JSONEncode(v any) String { return from[String](govalue.Call("jsonencode", govalue.Dynamic(v))) }

// JSONDecode reads JSON. It refuses a byte order mark.
func JSONDecode[S Text](text S) Any { return call[Any]("jsondecode", text) }

// YAMLEncode returns v as YAML. See [AnyOf] for what v may be.
func YAMLEncode(v any) String { return from[String](govalue.Call("yamlencode", govalue.Dynamic(v))) }

// YAMLDecode reads one YAML document.
func YAMLDecode[S Text](text S) Any { return call[Any]("yamldecode", text) }

// CSVDecode reads CSV whose first line names the columns. It refuses a byte order mark,
// lone carriage returns as line ends, and semicolons or tabs in place of commas.
func CSVDecode[S Text](text S) List[Map[String]] { return call[List[Map[String]]]("csvdecode", text) }

// Base64Encode encodes the text's UTF-8.
func Base64Encode[S Text](text S) String { return call[String]("base64encode", text) }

// Base64Decode decodes base64, which must hold UTF-8.
func Base64Decode[S Text](text S) String { return call[String]("base64decode", text) }

// Base64Gzip compresses a text, and encodes the result as base64.
func Base64Gzip[S Text](text S) String { return call[String]("base64gzip", text) }

// URLEncode escapes a text for a URL's query.
func URLEncode[S Text](text S) String { return call[String]("urlencode", text) }

// MD5 returns the hash in hexadecimal.
func MD5[S Text](text S) String { return call[String]("md5", text) }

// SHA1 returns the hash in hexadecimal.
func SHA1[S Text](text S) String { return call[String]("sha1", text) }

// SHA256 returns the hash in hexadecimal.
func SHA256[S Text](text S) String { return call[String]("sha256", text) }

// SHA512 returns the hash in hexadecimal.
func SHA512[S Text](text S) String { return call[String]("sha512", text) }

// Base64SHA256 returns the hash in base64.
func Base64SHA256[S Text](text S) String { return call[String]("base64sha256", text) }

// Base64SHA512 returns the hash in base64.
func Base64SHA512[S Text](text S) String { return call[String]("base64sha512", text) }

// UUIDv5 returns the UUID of a name in a namespace: "dns", "url", "oid", "x500" or a UUID.
func UUIDv5[S, N Text](namespace S, name N) String { return call[String]("uuidv5", namespace, name) }
