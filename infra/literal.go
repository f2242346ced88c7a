package infra

import (
	"reflect"

	"github.com/corbel-iac/corbel/internal/frontend/golang"
	"github.com/corbel-iac/corbel/internal/frontend/golang/govalue"
	"github.com/corbel-iac/corbel/internal/program/expr"
)

// The two Bool literals.
var (
	True  = BoolOf(true)
	False = BoolOf(false)
)

// Str returns text as it is: "${" and "%{" mean nothing in it. Like all text in
// Terraform it must be UTF-8, and is brought into Unicode's normal form C.
func Str[S ~string](text S) String { return from[String](govalue.Text(string(text))) }

// Num returns a number. An integer stays exact, and a float is what Go prints for it.
func Num[N GoNumber](n N) Number { return from[Number](govalue.Scalar(n)) }

// BoolOf returns [True] or [False].
func BoolOf[B ~bool](b B) Bool { return from[Bool](govalue.Scalar(b)) }

// ListOf returns a list of the elements. Without any it is empty, not unset.
func ListOf[E any](elements ...E) List[E] { return listOf[E]("ListOf", elements) }

// Strs is [ListOf] for Go strings.
func Strs(elements ...string) List[String] { return listOf[String]("Strs", elements) }

// Nums is [ListOf] for Go numbers.
func Nums[N GoNumber](elements ...N) List[Number] { return listOf[Number]("Nums", elements) }

func listOf[E, A any](name string, elements []A) List[E] {
	return from[List[E]](&expr.Tuple{Items: needed(name, elements)})
}

// MapOf returns a map of the elements. Without any it is empty, not unset.
func MapOf[E any](elements map[string]E) Map[E] { return mapOf[E](elements) }

// StrMap is [MapOf] for Go strings.
func StrMap(elements map[string]string) Map[String] { return mapOf[String](elements) }

func mapOf[E, A any](elements map[string]A) Map[E] {
	items := make([]expr.Item, 0, len(elements))
	for key, element := range elements {
		items = append(items, expr.Item{Key: key, Value: govalue.Needed("MapOf", element)})
	}
	return from[Map[E]](govalue.Keyed(items))
}

// AnyOf returns the value that encoding/json would encode v as, tags included,
// except that v may hold Values anywhere. An unset one is null, and counts as
// empty for omitempty.
func AnyOf(v any) Any { return from[Any](govalue.Dynamic(v)) }

// As converts a dynamic value to a type, as a variable's value is converted: Outputs
// at any depth as by [ToNumber], and a missing field of a struct to null, unless it
// is tagged `corbel:",required"`. It fails if the value does not fit.
func As[V Value](v Any) V { return from[V](govalue.Convert(govalue.Of(v), reflect.TypeFor[V]())) }

// Format is fmt.Sprintf for Outputs, for Go strings, numbers and bools, and for Go values
// with a String or an Error method. It knows the verbs %s, %d, %v and %%, without flags.
func Format(pattern string, args ...any) String { return from[String](govalue.Format(pattern, args)) }

// Sensitive marks a value as secret, and so all that is made from it. The
// literals in it are exported as sensitive variables.
func Sensitive[V Value](v V) V { return from[V](golang.Sensitive(govalue.Of(v))) }

// Nonsensitive removes the mark from a value and its elements, so that it shows
// in plans and outputs. Of an [Any] it removes only the outermost mark.
func Nonsensitive[V Value](v V) V { return from[V](golang.Nonsensitive(v)) }
