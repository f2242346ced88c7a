package infra

import (
	"github.com/corbel-iac/corbel/internal/frontend/golang/govalue"
)

// Length counts the characters of a text, as a reader would.
func Length(text String) Number { return call[Number]("length", text) }

// Lower returns the text in lower case.
func Lower(text String) String { return call[String]("lower", text) }

// Upper returns the text in upper case.
func Upper(text String) String { return call[String]("upper", text) }

// Title starts each word with a capital.
func Title(text String) String { return call[String]("title", text) }

// Trim removes the characters of cutset from both ends.
func Trim[C Text](text String, cutset C) String { return call[String]("trim", text, cutset) }

// TrimSpace removes white space from both ends.
func TrimSpace(text String) String { return call[String]("trimspace", text) }

// TrimPrefix removes a prefix, if it is there.
func TrimPrefix[P Text](text String, prefix P) String {
	return call[String]("trimprefix", text, prefix)
}

// TrimSuffix removes a suffix, if it is there.
func TrimSuffix[S Text](text String, suffix S) String {
	return call[String]("trimsuffix", text, suffix)
}

// Chomp removes the line breaks at the end.
func Chomp(text String) String { return call[String]("chomp", text) }

// Indent puts spaces before every line but the first.
func Indent[N Numeric](spaces N, text String) String { return call[String]("indent", spaces, text) }

// Join puts a separator between the elements.
func Join[S Text](separator S, list List[String]) String {
	return call[String]("join", separator, list)
}

// Split cuts a text at each separator.
func Split[S Text](separator S, text String) List[String] {
	return call[List[String]]("split", separator, text)
}

// Replace replaces every occurrence of old. Both it and the replacement are plain text.
func Replace[O, R Text](text String, old O, replacement R) String {
	args := needed("Replace", []any{text, old, replacement})
	return from[String](govalue.Replace(args[0], args[1], args[2]))
}

// ReplaceRegex replaces every match of a regular expression. In the replacement, $1 or ${name} stands for a group.
func ReplaceRegex[P, R Text](text String, pattern P, replacement R) String {
	args := needed("ReplaceRegex", []any{text, pattern, replacement})
	return from[String](govalue.ReplaceRegex(args[0], args[1], args[2]))
}

// Matches reports whether a regular expression matches anywhere in the text.
func Matches[P Text](pattern P, text String) Bool {
	return Greater(Len(call[List[Any]]("regexall", pattern, text)), 0)
}

// Regex returns the first match of a regular expression, and fails if there is
// none. V is String for a pattern without groups, List[String] for one with
// unnamed groups, and Map[String] for one with named groups.
func Regex[V String | List[String] | Map[String], P Text](pattern P, text String) V {
	return call[V]("regex", pattern, text)
}

// RegexAll returns every match, each as [Regex] would.
func RegexAll[V String | List[String] | Map[String], P Text](pattern P, text String) List[V] {
	return call[List[V]]("regexall", pattern, text)
}

// Substr returns length characters from an offset. A negative offset counts from the end, and a length of -1 takes the rest.
func Substr[O, L Numeric](text String, offset O, length L) String {
	return call[String]("substr", text, offset, length)
}

// StrRev returns the characters in reverse order.
func StrRev(text String) String { return call[String]("strrev", text) }

// StartsWith reports whether the text has the prefix.
func StartsWith[P Text](text String, prefix P) Bool { return call[Bool]("startswith", text, prefix) }

// EndsWith reports whether the text has the suffix.
func EndsWith[S Text](text String, suffix S) Bool { return call[Bool]("endswith", text, suffix) }

// StrContains reports whether part is in the text.
func StrContains[P Text](text String, part P) Bool { return call[Bool]("strcontains", text, part) }

// FormatNumber spells a number with one of Terraform's verbs, such as "%03d" or "%.2f".
func FormatNumber(verb string, n Number) String {
	return from[String](govalue.Call("format", govalue.Text(verb), govalue.Needed("FormatNumber", n)))
}

// FormatDate spells an RFC 3339 timestamp in a layout such as "YYYY-MM-DD hh:mm".
func FormatDate[L, T Text](layout L, timestamp T) String {
	return call[String]("formatdate", layout, timestamp)
}

// TimeAdd adds a duration such as "90m" to an RFC 3339 timestamp.
func TimeAdd[T, D Text](timestamp T, duration D) String {
	return call[String]("timeadd", timestamp, duration)
}

// TimeCmp returns -1, 0 or 1 as the first RFC 3339 timestamp is before, at or after the second.
func TimeCmp[X, Y Text](x X, y Y) Number { return call[Number]("timecmp", x, y) }
