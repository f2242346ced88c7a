package eval

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/zclconf/go-cty/cty"

	"github.com/corbel-iac/corbel/internal/diag"
	"github.com/corbel-iac/corbel/internal/program/expr"
)

func TestTextsAsPeopleSaveThem(t *testing.T) {
	decode := func(file, function, text string) error {
		call := &expr.Call{Name: function, Args: []expr.Expr{&expr.Literal{Value: cty.StringVal(text)}}, Pos: diag.Pos{File: file, Line: 7}}
		_, problems := evaluator.Scope(Unknowns{}).Value(call)
		return problems.Err()
	}
	for _, c := range [][3]string{
		{"jsondecode", "\ufeff{}", "the text starts with a byte order mark"},
		{"csvdecode", "\ufeffname,port\r\na,1\r\n", "the text starts with a byte order mark"},
		{"csvdecode", "name,port\ra,1\r", "the lines end in lone carriage returns"},
		{"csvdecode", "name;size\na;1,5\n", "the columns are separated by semicolons"},
		{"csvdecode", "\n\"a,b\";c\n1;2\n", "the columns are separated by semicolons"},
		{"csvdecode", "name\tport\na\t1\n", "the columns are separated by tabs"},
	} {
		assert.ErrorContains(t, decode("main.go", c[0], c[1]), "main.go:7: "+c[0]+": "+c[2])
	}
	for _, text := range []string{"name,port\r\na;b,1", "name\na;b\n", "\"a;b\"\n1\n", "a;b,c\n1,2\n", "name,port\r\n"} {
		assert.NoError(t, decode("main.go", "csvdecode", text), text)
	}
	assert.NoError(t, decode("main.go", "yamldecode", "\ufeffa: 1\r\n"))
	assert.NoError(t, decode("main.tf", "csvdecode", "\ufeffname;port\na;1\n"))

	_, problems := evaluator.Scope(Unknowns{}).Value(parse(t, `try(csvdecode("a;b\n1;2"), [])`))
	assert.ErrorContains(t, problems.Err(), "semicolons", "OpenTofu would not take the fallback")
}
