package syntax

import "slices"

// List is [items...].
func List(items ...Expr) Expr {
	if len(items) == 0 {
		return Raw("[]")
	}
	return Expr{
		flat:   joinFlat(items).between("[", "]"),
		roomy:  slices.ContainsFunc(items, func(item Expr) bool { return item.roomy }),
		hugs:   true,
		spread: func(p *Page) { p.itemLines("[", items, ",", "]") },
	}
}

func (p *Page) itemLines(open string, items []Expr, afterLast, end string) {
	p.enclose(open, end, func() {
		for i, item := range items {
			if i > 0 {
				p.write(",")
			}
			p.newline()
			p.put(item)
		}
		p.write(afterLast)
	})
}

// Member is one entry of an object.
type Member struct {
	Key   Expr
	Value Expr
}

// Key spells an object's key, in quotes unless it is a plain name.
func Key(text string) Expr {
	if isPlainName(text) && !slices.Contains([]string{"for", "null", "true", "false"}, text) {
		return Raw(text)
	}
	return Raw(Quote(text))
}

// Object is { members... }.
func Object(members ...Member) Expr {
	if len(members) == 0 {
		return Raw("{}")
	}
	entries := make([]line, len(members))
	for i, member := range members {
		entries[i] = join(member.Key.flat, plain(" = "), member.Value.flat)
	}
	return Expr{flat: commaSeparated(entries).between("{ ", " }"), roomy: true, hugs: true, spread: func(p *Page) {
		p.enclose("{", "}", func() {
			for _, member := range members {
				p.newline()
				p.assign(member.Key.String(), member.Value)
			}
		})
	}}
}

// Call is name(args...). With expand, the last argument is followed by "...".
func Call(name string, args []Expr, expand bool) Expr {
	if len(args) == 0 {
		return Raw(name + "()")
	}
	dots, afterLast := "", ","
	if expand {
		dots, afterLast = "...", "..."
	}
	last := args[len(args)-1]
	head := plain(name + "(")
	if len(args) > 1 {
		head = join(head, joinFlat(args[:len(args)-1]), plain(", "))
	}
	flat := join(head, last.flat, plain(dots+")"))
	hugs := (last.hugs || last.heredoc != nil && !expand) && head.width <= lineWidth/2 &&
		!slices.ContainsFunc(args[:len(args)-1], func(arg Expr) bool { return arg.roomy })
	return Expr{flat: flat, hugs: hugs, roomy: hugs && (last.roomy || last.heredoc != nil), spread: func(p *Page) {
		switch {
		case !hugs:
			p.itemLines(name+"(", args, afterLast, ")")
		case last.heredoc != nil:
			p.enclose(head.String(), ")", func() { last.heredoc(p) })
		default:
			p.writeLine(head)
			last.spread(p)
			p.write(dots, ")")
		}
	}}
}

// For describes a for expression. With ResultKey it makes an object.
type For struct {
	// Names is "value" or "key, value".
	Names         string
	Over, Result  Expr
	ResultKey, If *Expr
	Group         bool
}

// Expr spells the for expression.
func (f For) Expr() Expr {
	f.Over = f.Over.within(orLevel)
	head, open, end, padding := "for "+f.Names+" in ", "[", "]", ""
	var key, filter line
	var dots string
	if f.ResultKey != nil {
		key, open, end, padding = f.ResultKey.flat.between("", " => "), "{", "}", " "
	}
	if f.Group {
		dots = "..."
	}
	if f.If != nil {
		filter = f.If.flat.between(" if ", "")
	}
	flat := join(f.Over.flat.between(open+padding+head, " : "), key, f.Result.flat, plain(dots), filter, plain(padding+end))
	return Expr{flat: flat, hugs: true, roomy: f.Result.roomy, spread: func(p *Page) {
		p.enclose(open, end, func() { f.lines(p, head, key, dots) })
	}}
}

func (f For) lines(p *Page, head string, key line, dots string) {
	p.newline()
	p.write(head)
	tall := p.spreads(f.Over, p.column())
	p.put(f.Over)
	p.write(" :")
	rest := len(" ") + key.width
	if !f.Result.hugs {
		rest += f.Result.flat.width
	}
	if tall || p.column()+rest > lineWidth {
		p.newline()
	} else {
		p.write(" ")
	}
	p.writeLine(key)
	p.put(f.Result)
	p.write(dots)
	if f.If != nil {
		p.newline()
		p.write("if ")
		p.put(*f.If)
	}
}
