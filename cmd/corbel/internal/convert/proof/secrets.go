package proof

import (
	"regexp"

	"github.com/corbel-iac/corbel/internal/program"
	"github.com/corbel-iac/corbel/internal/program/expr"
)

const (
	hidden = "(sensitive)"
	// longest is how much of an expression a difference shows.
	longest = 200
)

// Secrets is what reaches a secret place in a configuration.
type Secrets struct {
	config *program.Config
	// literals holds the nodes, and Variables and values the names that they pass through.
	literals  map[expr.Expr]bool
	Variables map[string]bool
	values    map[*program.Value]bool
	// places holds the addresses of the declarations that are secret as a whole, or that have a secret argument.
	places map[string]bool
}

// FindSecrets follows sensitive arguments, variables and outputs back to where their values are written.
func FindSecrets(c *program.Config, schemas Schemas) *Secrets {
	s := &Secrets{c, map[expr.Expr]bool{}, map[string]bool{}, map[*program.Value]bool{}, map[string]bool{}}
	for _, r := range c.Resources {
		s.inBody(r.Addr.String(), schemas[KeyOf(r)].Resolve(r.Body), schemas[KeyOf(r)])
	}
	for _, p := range c.Providers {
		block := schemas[ProviderKey(p.Requirement)]
		s.inBody(p.Node.ID, block.Resolve(p.Body), block)
	}
	for _, v := range c.Variables {
		if v.Sensitive {
			s.add(&expr.Var{Name: v.Name})
		}
	}
	for _, v := range c.Values {
		if v.Sensitive || v.Variable != nil && v.Variable.Sensitive {
			s.add(&expr.Named{Value: v.Addr})
		}
	}
	for _, o := range c.Outputs {
		if o.Sensitive {
			s.places[o.Node.ID] = true
			s.add(o.Value)
		}
	}
	return s
}

func (s *Secrets) inBody(address string, body expr.Body, block *Block) {
	for _, argument := range body.Arguments {
		if block != nil && block.Attributes[argument.Name].Secret {
			s.places[address+" "+argument.Name] = true
			s.add(argument.Value)
		}
	}
	for _, nested := range body.Blocks {
		if block != nil {
			s.inBody(address, nested.Body, block.Blocks[nested.Name])
		}
	}
}

func (s *Secrets) add(e expr.Expr) {
	Contains(e, func(e expr.Expr) bool {
		switch e := e.(type) {
		case *expr.Literal:
			s.literals[e] = true
		case *expr.Symbol:
			if !s.literals[e] {
				s.literals[e] = true
				s.add(e.Of)
			}
		case *expr.Var:
			s.Variables[e.Name], s.places["var."+e.Name] = true, true
		case *expr.Named:
			if v := s.config.ByValue[e.Value]; !s.values[v] {
				s.values[v], s.places[v.Addr.String()] = true, true
				s.add(v.Expr)
			}
		}
		return false
	})
}

var (
	lastStep     = regexp.MustCompile(`[^.]*$`)
	soundsSecret = regexp.MustCompile(`(?i)secret|token|passw|passphrase|credential|(access|api|private)_?key`)
)

// SoundsSecret reports whether a name is one that people give to secrets.
func SoundsSecret(name string) bool { return soundsSecret.MatchString(name) }

// show spells e, which is part of h or of g. If those may hold a secret, it shows none of the literals.
func (c *comparison) show(part string, e, h, g expr.Expr) string {
	if e == nil {
		return ""
	}
	address, s := c.subject.Address, c.secrets
	holds := func(e expr.Expr) bool {
		_, isSecret := e.(*expr.Secret)
		object, _ := e.(*expr.Object)
		for i := 0; object != nil && i < len(object.Items); i++ {
			isSecret = isSecret || soundsSecret.MatchString(object.Items[i].Key)
		}
		return isSecret || s.literals[e] && !IsNull(e) || unwrap(e, "sensitive") != nil
	}
	secret := s.places[address] || s.places[address+" "+lastStep.FindString(part)] ||
		soundsSecret.MatchString(lastStep.FindString(address)+" "+part) || Contains(h, holds) || Contains(g, holds)
	budget := 2 * longest
	speller := Speller{Instead: func(e expr.Expr) string {
		if budget--; budget < 0 {
			return "…"
		}
		if secret && isLiteral(e) && !IsNull(e) {
			return hidden
		}
		return ""
	}}
	if secret { // The names of attributes are literals too, in the normal form.
		e = withAttributes(e, &budget)
		budget = 2 * longest
	}
	return speller.Spell(e)
}

// withAttributes turns the steps from a reference back into attributes, as far as the budget goes.
func withAttributes(e expr.Expr, budget *int) expr.Expr {
	if *budget--; *budget < 0 {
		return e
	}
	e = expr.Rewrite(e, func(child expr.Expr) expr.Expr { return withAttributes(child, budget) })
	if index, ok := e.(*expr.Index); ok {
		if name, ok := TextOf(index.Key); ok {
			return &expr.Attr{X: index.X, Name: name}
		}
	}
	return e
}
