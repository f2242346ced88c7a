package synth_test

import (
	"fmt"
	"math"
	"net/url"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/corbel-iac/corbel/examples/gen/aws"
	"github.com/corbel-iac/corbel/infra"
	"github.com/corbel-iac/corbel/internal/diag"
	"github.com/corbel-iac/corbel/providers/local"
	"github.com/corbel-iac/corbel/providers/null"
	"github.com/corbel-iac/corbel/providers/random"
	"github.com/corbel-iac/corbel/providers/terraform"
	"github.com/corbel-iac/corbel/synth"
)

// Each line of these programs that ends in a "want" comment must be reported, with that text, and no other line.
var mistaken = []func(*infra.Scope){
	badNames, badArguments, badProviders, badValues, badCallbacks, badOptions, badRefactoring, badVariables, leakedSecrets,
	escapesFromModules, badModules, nilHandle, goValueInIf, plainStructInForEach, ownPanic,
}

func TestMistakesAreReportedTogetherOnTheirLines(t *testing.T) {
	source, err := os.ReadFile("mistakes_test.go")
	require.NoError(t, err)
	wanted := map[int]string{}
	for i, line := range strings.Split(string(source), "\n") {
		if _, text, found := strings.Cut(line, "// want"+": "); found {
			wanted[i+1] = strings.TrimSpace(text)
		}
	}
	reported := map[int]string{}
	for _, program := range mistaken {
		graph, err := synth.Synth(program)
		assert.Nil(t, graph)
		require.Error(t, err)
		assert.NotContains(t, err.Error(), "hunter2")
		for _, problem := range diag.FromError(err).Only(diag.Error) {
			assert.Contains(t, problem.Pos.File, "mistakes_test.go", problem.Error())
			assert.NotEmpty(t, problem.Detail, "no way to mend %s", problem)
			assert.Contains(t, wanted, problem.Pos.Line, problem.Error())
			reported[problem.Pos.Line] += problem.Error() + "\n"
		}
	}
	for line, text := range wanted {
		assert.Contains(t, reported[line], text, "line %d", line)
	}
}

func text(s *infra.Scope, content infra.String) *local.File {
	return infra.Add(s, "f", local.File{Filename: infra.Str("f"), Content: content})
}

func badNames(s *infra.Scope) {
	first := infra.Add(s, "twice", null.Resource{})
	infra.Add(s, "twice", null.Resource{})              // want: null_resource.twice is already declared at mistakes_test.go:
	infra.Add(s, "has space", null.Resource{})          // want: "has space" is not a valid name
	infra.Add(s, "", null.Resource{})                   // want: not a valid name
	infra.Add(s, fmt.Sprint(first.ID), null.Resource{}) // want: infra.ForEach
	infra.Add(s, "größe", null.Resource{})
	s.Module("1st") // want: not a valid name for a module
	for range 2 {
		infra.Add(s.Module("looped"), "x", null.Resource{}) // want: This line runs more than once
	}
	infra.Export(s, "id", first.ID)
	infra.Export(s, "id", first.ID)               // want: the output id is already declared
	infra.Export(s.Module("m"), "mine", first.ID) // want: belongs in the root scope
}

func badArguments(s *infra.Scope) {
	infra.Add(s, "a", random.Password{})                                                            // want: random_password.a: length: the required argument Length is not set
	infra.Add(s, "b", null.Resource{ID: infra.Str("x")})                                            // want: ID is computed
	infra.Add(s, "c", aws.EksCluster{Name: infra.Str("c"), RoleArn: infra.Str("r")})                // want: the required block VpcConfig
	infra.Read(s, "d", aws.DataAmi{Filter: infra.ListOf(aws.DataAmi_Filter{Name: infra.Str("n")})}) // want: filter[0].values
	infra.Add(s, "e", &null.Resource{})                                                             // want: is a pointer

	vpc := infra.Add(s, "f", aws.Vpc{}) // want: CidrBlock is assigned after the declaration
	vpc.CidrBlock = infra.Str("10.0.0.0/8")
	server := infra.Add(s, "g", aws.Instance{}) // want: RootBlockDevice.VolumeSize is assigned
	server.RootBlockDevice.VolumeSize = infra.Num(8)
	other := infra.Add(s, "h", aws.Instance{}) // want: RootBlockDevice is assigned
	other.RootBlockDevice = nil
	infra.Add(s, "i", aws.Vpc{Arn: vpc.Arn}) // want: Arn is computed
}

func badProviders(s *infra.Scope) {
	east, west := infra.Alias(s, "east", aws.Provider{}), infra.Alias(s, "west", aws.Provider{})
	infra.Alias(s, "east", aws.Provider{})                          // want: the provider aws.east is already declared
	infra.Alias(s, "idle", aws.Provider{}, infra.Parallelism(0))    // want: must be at least 1
	infra.Alias(s, "", aws.Provider{})                              // want: not a valid name for an alias
	infra.Add(s, "a", null.Resource{}, infra.Using(east))           // want: the resource belongs to hashicorp/null
	infra.Add(s, "b", aws.Vpc{}, infra.Using(aws.Provider{}))       // want: was not declared
	infra.Add(s, "c", aws.Vpc{}, infra.Using((*aws.Provider)(nil))) // want: is nil
	m := s.Module("m", infra.Using(east, west))                     // want: two aws providers
	infra.Configure(m, null.Provider{})                             // want: belongs in the root scope
	late := infra.Alias(s, "late", aws.Provider{})                  // want: Region is assigned
	late.Region = infra.Str("eu-west-1")
	infra.StoreState(s, nil) // want: the backend is nil
}

type plain struct {
	infra.Object
	Port int
}

type tree struct {
	infra.Object
	Children infra.List[tree]
}

func badValues(s *infra.Scope) {
	id := infra.Add(s, "x", null.Resource{}).ID
	var unset infra.String
	loop := map[string]any{}
	loop["a"], loop["b"] = loop, loop
	doubled := id
	for range 60 {
		doubled = infra.Format("%s%s", doubled, doubled)
	}
	for i, value := range []any{
		infra.Str(fmt.Sprintf("id-%s", id)),                         // want: Use infra.Format in place of fmt.Sprintf
		infra.Str(fmt.Sprintf("%v", infra.ListOf(id))),              // want: an Output was printed
		infra.Str(url.QueryEscape(strings.ToLower(fmt.Sprint(id)))), // want: an Output was printed
		infra.Format("%s", fmt.Sprintf("%q", id)),                   // want: an Output was printed
		infra.StrMap(map[string]string{fmt.Sprint(id): "value"}),    // want: an Output was printed
		infra.Str("\xff"),                                            // want: not valid UTF-8
		infra.Num(math.NaN()),                                        // want: must be finite
		infra.Format("%s", unset),                                    // want: an unset value is passed to Format
		infra.ListOf(id, unset),                                      // want: an unset value is passed to ListOf
		infra.MapOf(map[string]infra.String{"a": unset}),             // want: an unset value is passed to MapOf
		infra.Format("%s %s", id),                                    // want: more verbs
		infra.Format("%s", id, id),                                   // want: verbs for 1 arguments
		infra.Format("%5s", id),                                      // want: knows only the verbs
		infra.Format("100%"),                                         // want: knows only the verbs
		infra.Format("%d", id),                                       // want: is not a number
		infra.Format("%v", infra.ListOf(id)),                         // want: infra.Join
		infra.Strs("a").At(1),                                        // want: past the end
		infra.Strs("a").At(-1),                                       // want: zero or more
		infra.StrMap(map[string]string{"a": ""}).Get("b"),            // want: no key "b"
		infra.StrMap(map[string]string{"\u00e9": "", "e\u0301": ""}), // want: is there twice
		infra.JSONEncode(make(chan int)),                             // want: chan int cannot be a value
		infra.JSONEncode(loop),                                       // want: holds itself
		infra.ListOf(plain{Port: 80}),                                // want: plain.Port: int is not an Output
		infra.ListOf(tree{}),                                         // want: holds itself
	} {
		infra.Add(s, fmt.Sprint("v", i), terraform.Data{Input: infra.AnyOf(value)})
	}
	infra.Export(s, "huge", doubled) // want: more than 5000000 parts
	infra.Export(s, "unset", unset)  // want: an unset value is passed to Export
}

func badCallbacks(s *infra.Scope) {
	var key, element infra.String
	infra.ForEach(s, "a", infra.KeySet(infra.Strs("x")), func(k, _ infra.String) null.Resource {
		key = k
		infra.Add(s, "inside", null.Resource{}) // want: declared inside the callback at mistakes_test.go:
		return null.Resource{}
	})
	infra.Transform(infra.Strs("x"), func(e infra.String) infra.String {
		element = e
		return e
	})
	infra.Add(s, "b", null.Resource{Triggers: infra.MapOf(map[string]infra.String{"k": key})}) // want: is used outside it
	infra.Export(s, "c", infra.Upper(element))                                                 // want: is used outside it
	infra.Forward[null.Resource](s, "never")                                                   // want: never declared
	infra.Forward[null.Resource](s, "a")                                                       // want: which has instances
}

func badOptions(s *infra.Scope) {
	other := infra.Add(s.Module("m"), "other", null.Resource{})
	var none *null.Resource
	infra.Add(s, "a", aws.SecurityGroup{},
		infra.DependsOn(other.ID),                                                                                  // want: not a resource's handle
		infra.DependsOn([]*null.Resource{other, none}),                                                             // want: a nil handle
		infra.DependsOn("null_resource.other"),                                                                     // want: DependsOn is given a string
		infra.DependsOn(s),                                                                                         // want: not a module of this program
		infra.ReplaceTriggeredBy(other),                                                                            // want: only resources of the same module
		infra.ReplaceTriggeredBy(infra.Upper(other.ID)),                                                            // want: other than a managed resource
		infra.Precondition(infra.Greater(1, 2), "too few"),                                                         // want: too few
		infra.Precondition(infra.False, infra.Sensitive(infra.Str("hunter2"))),                                     // want: does not hold
		infra.Precondition(infra.FileExists("f"), "no f"),                                                          // want: refers to no resource or variable
		infra.Precondition(infra.Greater(infra.ToNumber("x"), 1), "no"),                                            // want: tonumber
		infra.IgnoreChanges(func(*aws.Vpc) infra.Fields { return nil }),                                            // want: takes a *aws.Vpc
		infra.IgnoreChanges(func(*aws.SecurityGroup) infra.Fields { return infra.Fields{other.ID} }),               // want: other than a field
		infra.IgnoreChanges(func(g *aws.SecurityGroup) infra.Fields { return infra.Fields{g.Ingress.At(0).Self} }), // want: only be ignored as a whole
	)
}

func badRefactoring(s *infra.Scope) {
	a, b := infra.Add(s, "a", null.Resource{}), infra.Add(s, "b", null.Resource{})
	infra.Moved(s, "not an address", a)      // want: is not an address
	infra.Moved(s, "module.old", a)          // want: cannot be moved to
	infra.Moved(s, "null_resource.a", b)     // want: still declared
	infra.Moved(s, "null_resource.old", b)   // want: something else is moved to null_resource.b
	infra.Moved(s, "null_resource.x", a.ID)  // want: Moved is not given
	infra.Forget(s, "null_resource.a")       // want: still declared
	infra.Forget(s, "null_resource.gone[0]") // want: single instance
	infra.Import(s, null.Resource{}, "id")   // want: not given a resource's handle
	infra.Import(s, a, "one")
	infra.Import(s, a, "two") // want: already imported
}

func badVariables(s *infra.Scope) {
	id := infra.Add(s, "x", null.Resource{}).ID
	name := infra.Variable(s, "name", infra.Var[infra.String]{})
	infra.Variable(s, "name", infra.Var[infra.Number]{})            // want: already declared
	infra.Variable(s, "count", infra.Var[infra.Number]{})           // want: HCL reserves
	infra.Variable(s, "late", infra.Var[infra.String]{Default: id}) // want: made of literals
	infra.Variable(s.Module("m"), "own", infra.Var[infra.String]{}) // want: Go parameters
	infra.Validate(s, id, id.Is(""), "no")                          // want: not given a variable
	infra.Validate(s, name, infra.Equal(name, id), "no")            // want: to no resource
}

func leakedSecrets(s *infra.Scope) {
	password := infra.Add(s, "p", random.Password{Length: infra.Num(8)}).Result
	nothing := func(_, _ infra.String) null.Resource { return null.Resource{} }
	infra.ForEach(s, "a", infra.KeySet(infra.ListOf(password)), nothing)                             // want: keys cannot be sensitive
	infra.ForEach(s, "b", infra.KeySet(infra.ListOf(text(s, password).Content)), nothing)            // want: keys cannot be sensitive
	infra.ForEach(s, "c", infra.Sensitive(infra.StrMap(map[string]string{"k": "hunter2"})), nothing) // want: keys cannot be sensitive
	infra.ForEach(s, "values", infra.MapOf(map[string]infra.String{"k": password}), nothing)
	infra.ForEach(s, "shown", infra.KeySet(infra.Nonsensitive(infra.ListOf(password))), nothing)
	infra.Import(s, infra.Add(s, "d", null.Resource{}), infra.Sensitive(infra.Str("hunter2"))) // want: cannot be sensitive
}

func nilHandle(s *infra.Scope) {
	infra.Add(s, "earlier mistakes are kept", null.Resource{}) // want: not a valid name
	infra.Export(s, "nan", infra.Num(math.NaN()))              // want: must be finite
	later := infra.Forward[null.Resource](s, "later")
	infra.Add(s, "early", after(later.ID)).ID = later.ID // want: assigned after the declaration
	infra.Import(s, later, "id")
	handles := map[string]*null.Resource{}
	text(s, handles["missing"].ID) // want: a nil handle
}

func escapesFromModules(s *infra.Scope) {
	var kept *infra.Scope
	var handle *null.Resource
	var key infra.String
	sites := infra.ForEachModule(s, "site", infra.KeySet(infra.Strs("a")), func(inner *infra.Scope, k, _ infra.String) *null.Resource {
		kept, key, handle = inner.Module("plain"), k, infra.Add(inner, "this", null.Resource{})
		infra.Add(s, "wrong", terraform.Data{Input: infra.AnyOf(k)}) // want: it uses the key or the element of module.site from outside
		infra.Import(inner, handle, "id")                            // want: take its handle from that instance's result
		infra.Configure(inner, null.Provider{})                      // want: belongs in the root scope
		infra.Moved(inner, "null_resource.old", handle)
		infra.Moved(inner, "null_resource.older", infra.Add(s, "outside", null.Resource{})) // want: It must be inside module.site
		return handle
	})
	infra.Add(kept, "late", null.Resource{})                        // want: declared in module.site.module.plain after the function at
	infra.Export(s, "id", handle.ID)                                // want: from outside module.site, which has instances
	infra.Export(s, "key", key)                                     // want: the key or the element of module.site
	infra.Add(s, "after", null.Resource{}, infra.DependsOn(handle)) // want: DependsOn names module.site.null_resource.this from outside
	s.Module("later", infra.DependsOn(kept))                        // want: DependsOn names module.site.module.plain from outside
	infra.Moved(s, "null_resource.a", handle)                       // want: Moved is not given
	infra.Moved(s, "null_resource.b", sites.Get("a"))               // want: which holds in each instance
	infra.Forget(s, `module.gone["a"].null_resource.x`)             // want: Leave out the keys
}

func badModules(s *infra.Scope) {
	type named struct{ Name string }
	infra.CountModule(s, "plain", 1, func(*infra.Scope, infra.Number) named { return named{} }) // want: named.Name: string is not an Output
	infra.CountModule(s, "nil", 1, func(*infra.Scope, infra.Number) *struct{} { return nil })   // want: returns nil
	secret := infra.Local(s, "keys", infra.KeySet(infra.ListOf(infra.Sensitive(infra.Str("hunter2")))))
	infra.ForEachModule(s, "secret", secret, func(_ *infra.Scope, key, _ infra.String) infra.String { return key }) // want: instance keys cannot be sensitive
	infra.Local(s, "keys", infra.True)                                                                              // want: local.keys is already declared
	infra.Transform(infra.Strs("a"), func(text infra.String) infra.String {
		return infra.Local(s, "looped", text) // want: is used outside it
	})
}

func goValueInIf(s *infra.Scope) {
	condition := infra.Variable(s, "c", infra.Var[infra.Bool]{})
	text(s, infra.Str(infra.If(condition, "a", "b"))) // want: a Go string cannot stand for
}

func plainStructInForEach(s *infra.Scope) {
	type plain struct{ Name string }
	infra.ForEach(s, "x", infra.MapOf(map[string]plain{}), func(infra.String, plain) null.Resource { return null.Resource{} }) // want: plain.Name: string is not an Output
}

func ownPanic(*infra.Scope) {
	panic("no such stage") // want: the program panicked: no such stage
}

func TestHandlesOfAnotherRunAreRefused(t *testing.T) {
	var kept *null.Resource
	_, err := synth.Synth(func(s *infra.Scope) { kept = infra.Add(s, "x", null.Resource{}) })
	require.NoError(t, err)
	_, err = synth.Synth(func(s *infra.Scope) { text(s, kept.ID) })
	assert.ErrorContains(t, err, "it refers to null_resource.x, which is not declared")
}

func TestBindingsOfANewerFormatAreRefused(t *testing.T) {
	type provider struct {
		infra.IsProvider `corbel:"v2" source:"example/new"`
	}
	_, err := synth.Synth(func(s *infra.Scope) { infra.Configure(s, provider{}) })
	assert.ErrorContains(t, err, "Upgrade Corbel")
}
