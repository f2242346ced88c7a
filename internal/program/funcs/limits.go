package funcs

import (
	"github.com/zclconf/go-cty/cty"

	"github.com/corbel-iac/corbel/internal/diag"
)

const (
	// MaxText is the size in bytes to which an operation may blow up a text.
	MaxText = 32 << 20
	// maxExponent, in bits, keeps a number's decimal spelling short.
	maxExponent = 4096
	// maxDigits keeps a number quick to read.
	maxDigits = 10_000
	// maxProduct is the most elements that setproduct makes.
	maxProduct = 1_000_000
	// maxNesting is how deep a JSON or YAML document may be.
	maxNesting = 200
	// maxAliased is how many values the aliases of a YAML document may add to it.
	maxAliased = 1_000_000
	// maxTemplateDepth is how deep templates may call templates.
	maxTemplateDepth = 1024
)

// Refusal is a failure that OpenTofu may not share. So try and can must not catch it:
// the export would then mean something else. It quotes no argument.
type Refusal struct{ diag.Diagnostic }

func refuse(mend, format string, args ...any) error {
	return Refusal{diag.Errorf(diag.Pos{}, format, args...).Mend("%s", mend)}
}

// CheckText refuses to make a text of a size past the limit.
func CheckText(size int) error {
	if size > MaxText {
		return refuse("Check the sizes and the counts that it is made from.", "the text would be longer than the limit of %d MiB", MaxText>>20)
	}
	return nil
}

// checkGrowth is CheckText for a text that grows some number of times. One that shrinks may have any size.
func checkGrowth(size, times, by int) error {
	if times <= 0 || by <= 0 {
		return nil
	}
	return CheckText(size + min(times, MaxText+1)*min(by, MaxText+1))
}

var errOutOfRange = refuse("Numbers go up to about 1e1233, and down to 1e-1233.", "a number is out of range")

// CheckNumber refuses a number that is infinite, or too large or small to be spelled. Other values pass.
func CheckNumber(v cty.Value) error {
	if v.Type() != cty.Number || !v.IsKnown() || v.IsNull() {
		return nil
	}
	v, _ = v.Unmark()
	number := v.AsBigFloat()
	if number.IsInf() {
		return refuse("Check for a division by zero, or a result that is too large.", "a number is infinite")
	}
	if exponent := number.MantExp(nil); max(exponent, -exponent) > maxExponent {
		return errOutOfRange
	}
	return nil
}

// CheckNumbers is CheckNumber at any depth.
func CheckNumbers(v cty.Value) error {
	for _, part := range cty.DeepValues(v) {
		if err := CheckNumber(part); err != nil {
			return err
		}
	}
	return nil
}

// CheckDigits refuses to read a number from more digits than can count, which costs their square.
func CheckDigits(text string) error {
	digits := 0
	for i := 0; i < len(text) && digits <= maxDigits; i++ {
		if c := text[i] | 0x20; text[i] >= '0' && text[i] <= '9' || c >= 'a' && c <= 'z' || c == '.' || i == 0 {
			digits++
		} else {
			break
		}
	}
	if digits > maxDigits {
		return refuse("Keep it as text.", "a number has more than %d digits", maxDigits)
	}
	return nil
}

func checkDigits(args []cty.Value) error {
	if args[0].Type() != cty.String {
		return nil
	}
	return CheckDigits(args[0].AsString())
}
