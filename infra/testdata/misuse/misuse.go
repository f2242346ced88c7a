// Package misuse must fail to compile on the lines so marked, and on no others.
package misuse

import (
	"github.com/corbel-iac/corbel/infra"
	"github.com/corbel-iac/corbel/providers/local"
	"github.com/corbel-iac/corbel/providers/null"
)

func program(s *infra.Scope, text infra.String, number infra.Number, list infra.List[infra.String]) {
	_ = infra.CIDRSubnet(text, 8, number)
	_ = infra.Number(text)                                          // wrong
	_ = infra.List[infra.Number](list)                              // wrong
	_ = text == text                                                // wrong
	_ = list.Held                                                   // wrong
	_ = local.File{Content: "text"}                                 // wrong
	_ = local.File{Content: number}                                 // wrong
	_ = infra.CIDRSubnet(text, "8", 1)                              // wrong
	_ = infra.Upper(number)                                         // wrong
	_ = infra.Plus(text, 1)                                         // wrong
	_ = infra.Equal(text, number)                                   // wrong
	_ = infra.If(text, text, text)                                  // wrong
	_ = infra.If(infra.True, text, number)                          // wrong
	_ = infra.Join(",", infra.ListOf("a"))                          // wrong
	_ = infra.Variable(s, "v", infra.Var[string]{})                 // wrong
	infra.Add(s, "x", local.DataFile{})                             // wrong
	infra.Add(s, "x", local.Provider{})                             // wrong
	infra.Read(s, "x", local.File{})                                // wrong
	infra.Configure(s, null.Resource{})                             // wrong
	infra.Read(s, "x", local.DataFile{}, infra.PreventDestroy())    // wrong
	s.Module("m", infra.CreateBeforeDestroy())                      // wrong
	s.Module("m", infra.Using(infra.Add(s, "x", null.Resource{})))  // wrong
	s.Module("m", infra.Using(infra.Configure(s, null.Provider{}))) // right
}
