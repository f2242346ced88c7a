package syntax

// Expr is a spelled expression that can still choose its layout.
type Expr struct {
	flat line
	// spread writes it over several lines. It is nil when there is no such form.
	spread func(*Page)
	// heredoc writes it in a form that must end its line.
	heredoc func(*Page)
	// lines is spread without the parentheses that operators need for it.
	lines func(*Page)
	// roomy prefers spread even where flat would fit.
	roomy bool
	// hugs tells that spread may share its first and last lines with an enclosing call.
	hugs  bool
	level level
}

// level is how loosely an expression binds.
type level uint8

const (
	termLevel level = iota
	splatLevel
	unaryLevel
	productLevel
	sumLevel
	orderLevel
	equalityLevel
	andLevel
	orLevel
	conditionalLevel
)

var operatorLevels = map[string]level{
	"*": productLevel, "/": productLevel, "%": productLevel,
	"+": sumLevel, "-": sumLevel,
	"<": orderLevel, "<=": orderLevel, ">": orderLevel, ">=": orderLevel,
	"==": equalityLevel, "!=": equalityLevel,
	"&&": andLevel, "||": orLevel,
}

// Raw is a keyword, a name or a traversal, written as it is.
func Raw(text string) Expr { return Expr{flat: plain(text)} }

// OnOneLine returns e in a form that is never spread over several lines.
func (e Expr) OnOneLine() Expr { return Expr{flat: e.flat, level: e.level} }

// String is the expression on one line.
func (e Expr) String() string { return e.flat.String() }

// within adds parentheses if e binds more loosely than its place allows.
func (e Expr) within(loosest level) Expr {
	switch {
	case e.level <= loosest:
		return e
	case e.lines != nil:
		return Expr{flat: e.flat.between("(", ")"), spread: e.spread}
	default:
		return e.between("(", plain(")"), termLevel)
	}
}

func (e Expr) between(before string, after line, l level) Expr {
	result := Expr{flat: join(plain(before), e.flat, after), level: l}
	if spread := e.spread; spread != nil {
		result.spread = func(p *Page) {
			p.write(before)
			spread(p)
			p.writeLine(after)
		}
	}
	return result
}

// Attr is e.name.
func (e Expr) Attr(name string) Expr {
	return e.within(termLevel).between("", plain(step(name)), termLevel)
}

// Index is e[key].
func (e Expr) Index(key Expr) Expr {
	return e.within(termLevel).between("", key.flat.between("[", "]"), termLevel)
}

// Splat is e[*] followed by attributes.
func (e Expr) Splat(names []string) Expr {
	steps := "[*]"
	for _, name := range names {
		steps += step(name)
	}
	return e.within(termLevel).between("", plain(steps), splatLevel)
}

func step(name string) string {
	if isPlainName(name) {
		return "." + name
	}
	return "[" + Quote(name) + "]"
}

// Unary is op followed by its operand.
func Unary(op string, operand Expr) Expr {
	return operand.within(splatLevel).between(op, line{}, unaryLevel)
}

// Binary is x op y.
func Binary(op string, x, y Expr) Expr {
	l := operatorLevels[op]
	x, y = x.within(l), y.within(l-1)
	return operation(join(x.flat, plain(" "+op+" "), y.flat), l, func(p *Page) {
		if x.level == l {
			x.lines(p)
		} else {
			p.newline()
			p.put(x)
		}
		p.write(" ", op)
		if x.level == l || l >= andLevel || p.column()+y.flat.width >= lineWidth {
			p.newline()
		} else {
			p.write(" ")
		}
		p.put(y)
	})
}

// Conditional is test ? then : otherwise.
func Conditional(test, then, otherwise Expr) Expr {
	test, then = test.within(orLevel), then.within(orLevel)
	return operation(join(test.flat, then.flat.between(" ? ", " : "), otherwise.flat), conditionalLevel, func(p *Page) {
		for i, part := range []Expr{test, then, otherwise} {
			p.newline()
			p.write([]string{"", "? ", ": "}[i])
			p.put(part)
		}
	})
}

func operation(flat line, l level, lines func(*Page)) Expr {
	return Expr{flat: flat, level: l, lines: lines, spread: func(p *Page) {
		p.enclose("(", ")", func() { lines(p) })
	}}
}

func joinFlat(items []Expr) line {
	lines := make([]line, len(items))
	for i, item := range items {
		lines[i] = item.flat
	}
	return commaSeparated(lines)
}
