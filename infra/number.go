package infra

// Plus returns x + y.
func Plus[X, Y Numeric](x X, y Y) Number { return binary[Number]("Plus", "+", x, y) }

// Minus returns x - y.
func Minus[X, Y Numeric](x X, y Y) Number { return binary[Number]("Minus", "-", x, y) }

// Times returns x * y.
func Times[X, Y Numeric](x X, y Y) Number { return binary[Number]("Times", "*", x, y) }

// Div returns x / y, which is not rounded to a whole number.
func Div[X, Y Numeric](x X, y Y) Number { return binary[Number]("Div", "/", x, y) }

// Mod returns x % y.
func Mod[X, Y Numeric](x X, y Y) Number { return binary[Number]("Mod", "%", x, y) }

// Neg returns -x.
func Neg(x Number) Number { return unary[Number]("Neg", "-", x) }

// Less reports whether x < y.
func Less[X, Y Numeric](x X, y Y) Bool { return binary[Bool]("Less", "<", x, y) }

// AtMost reports whether x <= y.
func AtMost[X, Y Numeric](x X, y Y) Bool { return binary[Bool]("AtMost", "<=", x, y) }

// Greater reports whether x > y.
func Greater[X, Y Numeric](x X, y Y) Bool { return binary[Bool]("Greater", ">", x, y) }

// AtLeast reports whether x >= y.
func AtLeast[X, Y Numeric](x X, y Y) Bool { return binary[Bool]("AtLeast", ">=", x, y) }

// Abs returns x without its sign.
func Abs(x Number) Number { return call[Number]("abs", x) }

// Ceil rounds up.
func Ceil(x Number) Number { return call[Number]("ceil", x) }

// Floor rounds down.
func Floor(x Number) Number { return call[Number]("floor", x) }

// Signum returns -1, 0 or 1.
func Signum(x Number) Number { return call[Number]("signum", x) }

// Max returns the greater number.
func Max[X, Y Numeric](x X, y Y) Number { return call[Number]("max", x, y) }

// Min returns the lesser number.
func Min[X, Y Numeric](x X, y Y) Number { return call[Number]("min", x, y) }

// Pow returns x to the power of y.
func Pow[X, Y Numeric](x X, y Y) Number { return call[Number]("pow", x, y) }

// Log returns the logarithm of x to a base.
func Log[X, B Numeric](x X, base B) Number { return call[Number]("log", x, base) }

// ParseInt reads a whole number in a base from 2 to 62.
func ParseInt[S Text, B Numeric](text S, base B) Number { return call[Number]("parseint", text, base) }

// Sum adds up a list, which must not be empty.
func Sum(list List[Number]) Number { return call[Number]("sum", list) }

// Range lists the whole numbers from start up to, and without, limit. There may be 1,024 at most.
func Range[S, L Numeric](start S, limit L) List[Number] {
	return call[List[Number]]("range", start, limit)
}
