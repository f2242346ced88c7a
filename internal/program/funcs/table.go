package funcs

import (
	"crypto/md5"
	"crypto/sha1"
	"crypto/sha256"
	"crypto/sha512"
	"encoding/base64"
	"encoding/hex"
	"net/url"
	"path/filepath"
	"strings"

	"github.com/hashicorp/go-cty-funcs/collection"
	"github.com/hashicorp/go-cty-funcs/crypto"
	"github.com/hashicorp/go-cty-funcs/uuid"
	"github.com/hashicorp/hcl/v2/ext/tryfunc"
	yaml "github.com/zclconf/go-cty-yaml"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function/stdlib"
)

// table is filled by init, since the template functions refer back to it.
var table map[string]Function

func init() {
	toBase64, passes := base64.StdEncoding.EncodeToString, []Flow{Passes}
	picks := []Flow{Picks, Steers, Passes}
	table = map[string]Function{
		"abs":      {fixed: stdlib.AbsoluteFunc},
		"ceil":     {fixed: stdlib.CeilFunc},
		"floor":    {fixed: stdlib.FloorFunc},
		"log":      {fixed: stdlib.LogFunc},
		"max":      {fixed: stdlib.MaxFunc},
		"min":      {fixed: stdlib.MinFunc},
		"parseint": {fixed: guarded(stdlib.ParseIntFunc, checkDigits)},
		"pow":      {fixed: stdlib.PowFunc},
		"signum":   {fixed: stdlib.SignumFunc},
		"sum":      {fixed: sum},

		"chomp":          {fixed: stdlib.ChompFunc},
		"endswith":       {fixed: predicate("suffix", strings.HasSuffix)},
		"format":         {fixed: guarded(stdlib.FormatFunc, func(args []cty.Value) error { return checkWidths(args[:1]) })},
		"formatlist":     {fixed: guarded(stdlib.FormatListFunc, checkWidths)},
		"indent":         {fixed: indent},
		"join":           {fixed: join},
		"lower":          {fixed: stdlib.LowerFunc},
		"regex":          {fixed: stdlib.RegexFunc},
		"regexall":       {fixed: stdlib.RegexAllFunc},
		"replace":        {fixed: replace},
		"split":          {fixed: stdlib.SplitFunc},
		"startswith":     {fixed: startsWith},
		"strcontains":    {fixed: predicate("substr", strings.Contains)},
		"strrev":         {fixed: stdlib.ReverseFunc},
		"substr":         {fixed: stdlib.SubstrFunc, flows: []Flow{Mixes, Steers}},
		"templatestring": {bind: templateString},
		"title":          {fixed: stdlib.TitleFunc},
		"trim":           {fixed: stdlib.TrimFunc},
		"trimprefix":     {fixed: stdlib.TrimPrefixFunc},
		"trimspace":      {fixed: stdlib.TrimSpaceFunc},
		"trimsuffix":     {fixed: stdlib.TrimSuffixFunc},
		"upper":          {fixed: stdlib.UpperFunc},

		"alltrue":         {fixed: quantifier(false)},
		"anytrue":         {fixed: quantifier(true)},
		"chunklist":       {fixed: stdlib.ChunklistFunc},
		"coalesce":        {fixed: neverNull(collection.CoalesceFunc), flows: passes, Result: AnArgument},
		"coalescelist":    {fixed: stdlib.CoalesceListFunc, flows: passes},
		"compact":         {fixed: stdlib.CompactFunc, KeepsElements: true},
		"concat":          {fixed: stdlib.ConcatFunc, flows: passes, KeepsElements: true},
		"contains":        {fixed: contains},
		"distinct":        {fixed: distinct, KeepsElements: true},
		"element":         {fixed: stdlib.ElementFunc, flows: picks, Result: MayBeSet, Shortcut: elementShortcut},
		"flatten":         {fixed: stdlib.FlattenFunc, flows: passes},
		"index":           {fixed: index},
		"keys":            {fixed: stdlib.KeysFunc, flows: []Flow{Outlines}},
		"length":          {fixed: length, flows: []Flow{Outlines}},
		"lookup":          {fixed: lookup, flows: picks, Result: MayBeSet, Shortcut: lookupShortcut},
		"matchkeys":       {fixed: matchKeys, KeepsElements: true},
		"merge":           {fixed: stdlib.MergeFunc, flows: passes, KeepsElements: true},
		"one":             {fixed: one, flows: picks, Result: MayBeSet},
		"range":           {fixed: stdlib.RangeFunc},
		"reverse":         {fixed: stdlib.ReverseListFunc, flows: passes, KeepsElements: true},
		"setintersection": {fixed: stdlib.SetIntersectionFunc, Result: MayBeSet},
		"setproduct":      {fixed: setProduct, Result: MayBeSet},
		"setsubtract":     {fixed: stdlib.SetSubtractFunc, Result: MayBeSet},
		"setunion":        {fixed: stdlib.SetUnionFunc, Result: MayBeSet},
		"slice":           {fixed: stdlib.SliceFunc, flows: []Flow{Passes, Steers}, KeepsElements: true},
		"sort":            {fixed: stdlib.SortFunc, KeepsElements: true},
		"transpose":       {fixed: transpose},
		"values":          {fixed: stdlib.ValuesFunc, flows: []Flow{Rekeys}, KeepsElements: true},
		"zipmap":          {fixed: stdlib.ZipmapFunc, flows: []Flow{Steers, Rekeys}},

		"can":             {fixed: tryfunc.CanFunc},
		"ephemeralasnull": {fixed: ephemeralAsNull, DropsEphemerals: true, flows: passes, Result: AnArgument},
		"issensitive":     {fixed: isSensitive, flows: []Flow{Reveals}},
		"nonsensitive":    {fixed: nonsensitive, flows: []Flow{Reveals}, Result: AnArgument},
		"sensitive":       {fixed: sensitive, flows: passes, Result: AnArgument},
		"tobool":          {fixed: conversion(cty.Bool)},
		"tolist":          {fixed: conversion(cty.List(cty.DynamicPseudoType)), flows: passes, KeepsElements: true},
		"tomap":           {fixed: conversion(cty.Map(cty.DynamicPseudoType)), flows: passes, KeepsElements: true},
		"tonumber":        {fixed: guarded(conversion(cty.Number), checkDigits)},
		"toset":           {fixed: conversion(cty.Set(cty.DynamicPseudoType)), Result: MayBeSet, KeepsElements: true},
		"tostring":        {fixed: conversion(cty.String)},
		"try":             {fixed: tryfunc.TryFunc, flows: passes, Result: AnArgument},

		"base64decode":     {fixed: textual(base64Decode, "str")},
		"base64encode":     {fixed: mapping("str", func(text string) string { return toBase64([]byte(text)) })},
		"base64gunzip":     {fixed: textual(base64Gunzip, "str")},
		"base64gzip":       {fixed: textual(base64Gzip, "str")},
		"csvdecode":        {fixed: stdlib.CSVDecodeFunc, Vet: vetCSV},
		"jsondecode":       {fixed: decoder(stdlib.JSONDecodeFunc, measureJSON), Result: Document, Vet: vetByteOrderMark},
		"jsonencode":       {fixed: stdlib.JSONEncodeFunc},
		"textdecodebase64": {fixed: textDecodeBase64},
		"textencodebase64": {fixed: textEncodeBase64},
		"urldecode":        {fixed: textual(urlDecode, "str")},
		"urlencode":        {fixed: mapping("str", url.QueryEscape)},
		"yamldecode":       {fixed: decoder(yaml.YAMLDecodeFunc, measureYAML), Result: Document},
		"yamlencode":       {fixed: yaml.YAMLEncodeFunc},

		"base64sha256": {fixed: digest{sha256.New, toBase64}.ofText()},
		"base64sha512": {fixed: digest{sha512.New, toBase64}.ofText()},
		"bcrypt":       {fixed: neverNull(crypto.BcryptFunc), Impure: true},
		"md5":          {fixed: digest{md5.New, hex.EncodeToString}.ofText()},
		"rsadecrypt":   {fixed: rsaDecrypt},
		"sha1":         {fixed: digest{sha1.New, hex.EncodeToString}.ofText()},
		"sha256":       {fixed: digest{sha256.New, hex.EncodeToString}.ofText()},
		"sha512":       {fixed: digest{sha512.New, hex.EncodeToString}.ofText()},
		"uuid":         {fixed: neverNull(uuid.V4Func), Impure: true},
		"uuidv5":       {fixed: neverNull(uuid.V5Func)},

		"cidrcontains": {fixed: cidrContains},
		"cidrhost":     {fixed: cidrHost},
		"cidrnetmask":  {fixed: textual(cidrNetmask, "prefix")},
		"cidrsubnet":   {fixed: cidrSubnet},
		"cidrsubnets":  {fixed: cidrSubnets},

		"abspath":          onPath(directory.absolute),
		"basename":         {fixed: mapping("path", filepath.Base)},
		"dirname":          {fixed: mapping("path", filepath.Dir)},
		"file":             onPath(directory.text).with(Steers),
		"filebase64":       onPath(directory.base64).with(Steers),
		"filebase64sha256": digest{sha256.New, toBase64}.ofFile(),
		"filebase64sha512": digest{sha512.New, toBase64}.ofFile(),
		"fileexists":       onFiles(cty.Bool, directory.exists, "path"),
		"filemd5":          digest{md5.New, hex.EncodeToString}.ofFile(),
		"fileset":          onFiles(cty.Set(cty.String), directory.matching, "path", "pattern").giving(MayBeSet),
		"filesha1":         digest{sha1.New, hex.EncodeToString}.ofFile(),
		"filesha256":       digest{sha256.New, hex.EncodeToString}.ofFile(),
		"filesha512":       digest{sha512.New, hex.EncodeToString}.ofFile(),
		"pathexpand":       {fixed: textual(expandHome, "path"), ReadsMachine: true},
		"templatefile":     {bind: templateFile, flows: []Flow{Steers, Mixes}, ReadsMachine: true},

		"formatdate":    {fixed: stdlib.FormatDateFunc},
		"plantimestamp": {bind: planTimestamp},
		"timeadd":       {fixed: stdlib.TimeAddFunc},
		"timecmp":       {fixed: timeCompare},
		"timestamp":     {bind: timestamp, Impure: true},
	}
}
