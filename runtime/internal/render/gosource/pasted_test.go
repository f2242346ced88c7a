package gosource_test

import (
	"github.com/corbel-iac/corbel/infra"
	"github.com/corbel-iac/corbel/internal/testing/recorder/rec"
)

func pasted(s *infra.Scope) {
	typeObject := infra.Add(s, "type", rec.Object{
		Delay: infra.ToNumber("123456789012345678901234567890"),
		Key:   infra.Str("a\r\n\x1b[2J\u202e`"),
		Name:  infra.Str(`"); panic("${x}`),
		Value: infra.Str(`one
	two
`),
	})
	infra.Import(s, typeObject, `id
type`)

	sObject := infra.Add(s, "s", rec.Object{
		Delay: infra.Num(-1.5),
		Key:   infra.Str(`{"b":1,"a":2}`),
		Name:  infra.Str("s"),
		Tags:  infra.As[infra.Map[infra.String]](infra.AnyOf(map[string]any{"a": nil, "b": "c"})),
		Value: infra.JSONEncode(map[string]any{"a": []any{1, 0.1, nil, true}, "b": map[string]any{}}),
	})
	infra.Import(s, sObject, `id
s`)

	x1Object := infra.Add(s, "x-1", rec.Object{
		Name: infra.Str("x"),
		Rule: infra.ListOf(
			rec.Object_Rule{
				Port: infra.Num(80),
			},
			rec.Object_Rule{
				Note: infra.Str("tls"),
				Port: infra.Num(443),
			},
		),
		Settings: &rec.Object_Settings{
			Mode: infra.Str("fast"),
		},
		Tags: infra.StrMap(map[string]string{"*/ //": ""}),
	})
	infra.Import(s, x1Object, `id
x-1`)

	dbName := infra.Variable(s, "db_name_", infra.Var[infra.String]{})
	dbSecret := infra.Variable(s, "db_secret", infra.Var[infra.String]{Sensitive: true})
	dbObject := infra.Add(s, "db", rec.Object{
		Name:   dbName,
		Secret: dbSecret,
	}, infra.IgnoreChanges(func(self *rec.Object) infra.Fields {
		// A plan would change these after the import, whatever is written for them.
		return infra.Fields{self.Name, self.Rule}
	}))
	infra.ImportIdentity(s, dbObject, map[string]any{"id": "db-1"})
}
