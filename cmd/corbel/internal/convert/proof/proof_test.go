package proof

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/zclconf/go-cty/cty"

	"github.com/corbel-iac/corbel/infra"
	"github.com/corbel-iac/corbel/infra/tf"
	"github.com/corbel-iac/corbel/internal/testing/recorder/rec"
	"github.com/corbel-iac/corbel/runtime/backend/local"
)

const required = `terraform {
  required_providers {
    rec = { source = "registry.opentofu.org/corbel-iac/rec", version = "~> 1.0" }
  }
}
`

// written puts a configuration in a directory. What follows a line of dashes is the module in ./child.
func written(t *testing.T, text string) string {
	dir := t.TempDir()
	root, child, _ := strings.Cut(text, "\n---\n")
	require.NoError(t, os.Mkdir(filepath.Join(dir, "child"), 0o777))
	require.NoError(t, os.WriteFile(filepath.Join(dir, "child", "main.tf"), []byte(child+"\n"), 0o666))
	require.NoError(t, os.WriteFile(filepath.Join(dir, "main.tf"), []byte(root+"\n"), 0o666))
	return dir
}

var (
	providerBlock = &Block{Attributes: map[string]Attribute{"host": {Type: cty.String}, "token": {cty.String, true}}}
	objectBlock   = &Block{
		Attributes: map[string]Attribute{
			"name": {Type: cty.String}, "secret": {cty.String, true}, "tags": {Type: cty.Map(cty.String)},
			"settings": {Type: cty.Object(map[string]cty.Type{"mode": cty.String, "pin": cty.String})},
		},
		Blocks: map[string]*Block{"rule": {Attributes: map[string]Attribute{"port": {Type: cty.Number}}}, "label": {}},
	}
)

func differences(t *testing.T, original, dir string, declare func(*infra.Scope)) []Difference {
	t.Helper()
	request := Request{Origin: Origin{Source: written(t, original)}, Dir: dir, Schemas: Schemas{"corbel-iac/rec": providerBlock}}
	loaded, err := request.Load()
	require.NoError(t, err)
	for _, r := range loaded.Resources {
		if r.Addr.Type == "rec_object" {
			request.Schemas[KeyOf(r)] = objectBlock
		}
	}
	verdict, err := Prove(declare, request)
	require.NoError(t, err)
	require.Empty(t, verdict.Problems)
	return verdict.Differences
}

func between(t *testing.T, original, other string) []Difference {
	t.Helper()
	return differences(t, original, written(t, other), func(s *infra.Scope) { tf.Include(s, ".") })
}

const whole = required + `
terraform {
  encryption {
    key_provider "pbkdf2" "main" { passphrase = "hunter2-of-sixteen-letters" }
    method "aes_gcm" "main" { keys = key_provider.pbkdf2.main }
    state { method = method.aes_gcm.main }
  }
}
provider "rec" { host = "near" }
provider "rec" {
  alias = "far"
  token = "hunter2-token"
}
variable "ports" {
  type        = list(object({ port = number, note = optional(string, "plain") }))
  default     = [{ port = 80 }]
  description = "Ports."
  nullable    = false
  validation {
    condition     = length(var.ports) < 9
    error_message = "Too many."
  }
}
variable "loose" { default = "a" }
variable "key" {
  default   = "hunter2-default"
  sensitive = true
}
locals {
  shared = "hunter2-local"
  tags   = { Team = "shop" }
}
resource "rec_object" "first" {
  count  = 2
  name   = "first-${count.index}"
  secret = local.shared
  tags   = local.tags
  rule { port = 22 }
  dynamic "rule" {
    for_each = var.ports
    content { port = rule.value.port }
  }
  dynamic "label" {
    for_each = var.loose == "a" ? ["x"] : []
    content { text = label.value }
  }
  lifecycle {
    create_before_destroy = true
    prevent_destroy       = true
    ignore_changes        = [tags["Team"]]
    precondition {
      condition     = var.loose != "b"
      error_message = "Not b."
    }
  }
}
resource "rec_object" "second" {
  provider   = rec.far
  for_each   = toset(["a"])
  name       = join("-", [for x in ["p"] : [for y in ["q"] : "${x}${y}"][0]])
  depends_on = [rec_object.first]
  lifecycle { replace_triggered_by = [rec_object.first[0].id] }
  provisioner "local-exec" {
    command    = "echo done"
    on_failure = continue
  }
}
module "child" {
  source = "./child"
  count  = 1
  input  = "given"
}
output "id" {
  value     = module.child[0].result
  sensitive = true
}
moved {
  from = rec_object.old
  to   = rec_object.second
}
removed {
  from = rec_object.left
  lifecycle { destroy = false }
}
import {
  to = rec_object.first[1]
  id = "adopted"
}
check "up" {
  assert {
    condition     = rec_object.first[0].id != ""
    error_message = "Down."
  }
}
---
variable "input" { type = string }
output "result" { value = upper(var.input) }
`

func TestEveryChangeIsADifference(t *testing.T) {
	require.Empty(t, between(t, whole, whole))
	for _, change := range [][3]string{
		{`"~> 1.0"`, `"~> 1.1"`, "required provider corbel-iac/rec: version"},
		{`"near"`, `"nearer"`, "provider.rec: host"},
		{`hunter2-token`, `hunter2-other`, "provider.rec.far: token"},
		{`"plain"`, `"fancy"`, "var.ports: type"},
		{`port = number`, `port = string`, "var.ports: type"},
		{`port = 80`, `port = 81`, "var.ports: default"},
		{`"Ports."`, `""`, "var.ports: description"},
		{`nullable    = false`, ``, "var.ports: NotNull"},
		{`< 9`, `<= 9`, "var.ports: validation.condition"},
		{`{ default = "a" }`, "{\ndefault = \"a\"\ntype = any\n}", "var.loose: untyped"},
		{`{ default = "a" }`, `{}`, "var.loose: default"},
		{`hunter2-default`, `hunter2-other`, "var.key: default"},
		{"default\"\n  sensitive = true", `default"`, "var.key: Sensitive"},
		{`hunter2-local`, `hunter2-other`, "local.shared: value"},
		{`Team = "shop"`, `Team = "shop", Cost = null`, "local.tags: value"},
		{`count  = 2`, `count  = 3`, "rec_object.first: count"},
		{`first-$`, `First-$`, "rec_object.first: name"},
		{`secret = local.shared`, `secret = "hunter2-other"`, "rec_object.first: secret"},
		{`tags   = local.tags`, ``, "rec_object.first: tags"},
		{`rule { port = 22 }`, ``, "rec_object.first: rule"},
		{`port = 22`, `port = 23`, "rec_object.first: rule[0].port"},
		{`for_each = var.ports`, `for_each = reverse(var.ports)`, "rec_object.first: rule[1].for_each"},
		{`rule.value.port`, `rule.key`, "rec_object.first: rule[1].port"},
		{`["x"] : []`, `[] : ["x"]`, "rec_object.first: label.for_each"},
		{`["x"] : []`, `["y"] : []`, "rec_object.first: label.text"},
		{`create_before_destroy = true`, ``, "rec_object.first: CreateBeforeDestroy"},
		{`prevent_destroy       = true`, ``, "rec_object.first: PreventDestroy"},
		{`tags["Team"]`, `tags`, "rec_object.first: lifecycle.ignore_changes"},
		{`"Not b."`, `"No."`, "rec_object.first: lifecycle.precondition.error_message"},
		{`provider   = rec.far`, ``, "rec_object.second: provider"},
		{`toset(["a"])`, `toset(["b"])`, "rec_object.second: for_each"},
		{`${x}${y}`, `${y}${x}`, "rec_object.second: name"},
		{`depends_on = [rec_object.first]`, ``, "rec_object.second: depends_on"},
		{`[rec_object.first[0].id] }`, `[rec_object.first[1].id] }`, "rec_object.second: lifecycle.replace_triggered_by"},
		{`echo done`, `echo`, "rec_object.second: provisioner.command"},
		{`on_failure = continue`, ``, "rec_object.second: Continue"},
		{`count  = 1`, `count  = 2`, "module.child: count"},
		{`"given"`, `"taken"`, "module.child.var.input: value"},
		{`{ type = string }`, `{ type = any }`, "module.child.var.input: type"},
		{`upper(`, `lower(`, "module.child.output.result: value"},
		{`child[0].result`, `child[1].result`, "output.id: value"},
		{"result\n  sensitive = true", `result`, "output.id: Sensitive"},
		{`rec_object.old`, `rec_object.older`, "moved rec_object.old to rec_object.second: "},
		{`destroy = false`, `destroy = true`, "removed rec_object.left: "},
		{`"adopted"`, `"other"`, "import rec_object.first[1]: id"},
		{`id != ""`, `id == ""`, "check.up: assert.condition"},
		{`hunter2-of-sixteen`, `hunter2-of-seventeen`, "encryption: key_provider.pbkdf2.main.passphrase"},
		{`state { method`, `plan { method`, "encryption: state"},
		{`check "up"`, `check "on"`, "check.up: "},
		{`check "up"`, `resource "rec_object" "more" { name = "x" }` + "\n" + `check "up"`, "rec_object.more: "},
	} {
		require.Equal(t, 1, strings.Count(whole, change[0]), change[0])
		var places []string
		for _, d := range between(t, whole, strings.Replace(whole, change[0], change[1], 1)) {
			places = append(places, d.Address+": "+d.Part)
			assert.NotContains(t, d.HCL+d.Go, "hunter2")
		}
		assert.Contains(t, places, change[2], "%s became %s", change[0], change[1])
	}
}

// Each rule holds on one side of a line, and must not on the other. The place is an output, where all shows, or an argument.
func TestRulesHoldOnlyWhereTheyKeepTheValue(t *testing.T) {
	const declarations = required + `
variable "text" { type = string }
variable "count_" { type = number }
variable "list" { type = list(object({ a = string })) }
variable "set" { type = set(string) }
variable "map" { type = map(string) }
variable "any" {}
variable "maybe" { type = object({ a = string }) }
`
	for _, rule := range []struct {
		argument, original, other string
		same                      bool
	}{
		{"name", `var.count_`, `tostring(var.count_)`, true},
		{"", `var.count_`, `tostring(var.count_)`, false},
		{"name", `80`, `"80"`, true},
		{"name", `80`, `"080"`, false},
		{"", `80`, `"80"`, false},
		{"", `format("%s-%%", var.text)`, `"${var.text}-%"`, true},
		{"", `format("%s", var.count_)`, `var.count_`, false},
		{"", `format("%d-", var.count_)`, `"${var.count_}-"`, false},
		{"", `var.list[0]`, `tolist(var.list)[0]`, true},
		{"", `["a", var.count_][1]`, `tolist(["a", var.count_])[1]`, false},
		{"", `var.any[0]`, `tolist(var.any)[0]`, false},
		{"", `try(var.set[0], "")`, `try(tolist(var.set)[0], "")`, false},
		{"", `var.set`, `toset(var.set)`, true},
		{"", `var.list`, `toset(var.list)`, false},
		{"name", `join("", [for x in var.list : x.a])`, `join("", var.list[*].a)`, true},
		{"", `[for x in var.list : x.a]`, `var.list[*].a`, false},
		{"name", `join("", [for x in var.any : x.a])`, `join("", var.any[*].a)`, false},
		{"", `var.maybe.a`, `one(var.maybe[*].a)`, true},
		{"", `try(var.maybe.a, "")`, `try(one(var.maybe[*].a), "")`, false},
		{"", `var.list[0].a`, `one(var.list[*].a)`, false},
		{"settings", `{ mode = "a" }`, `{ mode = "a", pin = null }`, true},
		{"tags", `{ mode = "a" }`, `{ mode = "a", pin = null }`, false},
		{"", `[for k, v in { for k, v in var.map : k => v if v != "" } : k]`, `[for k, v in var.map : k if v != ""]`, true},
		{"", `[for k, v in { for k, v in var.any : k => v if v != "" } : k]`, `[for k, v in var.any : k if v != ""]`, false},
		{"", `[for i, v in [for v in var.list : v if v.a != ""] : i]`, `[for i, v in var.list : i if v.a != ""]`, false},
		{"", `true ? 1 : "a"`, `1`, false},
		{"", `sensitive("a")`, `"a"`, false},
		{"", `"a"`, `nonsensitive(sensitive("a"))`, true},
		{"", `sensitive("a")`, `nonsensitive(sensitive("a"))`, false},
		{"", `sensitive(var.text)`, `var.text`, false},
		{"", `terraform.workspace`, `"default"`, false},
	} {
		in := func(e string) string {
			switch rule.argument {
			case "":
				return declarations + `output "o" { value = ` + e + " }"
			case "name":
				return declarations + `resource "rec_object" "o" { name = ` + e + " }"
			}
			return declarations + `resource "rec_object" "o" { ` + rule.argument + " = " + e + " }"
		}
		assert.Equal(t, rule.same, between(t, in(rule.original), in(rule.other)) == nil, "%s and %s", rule.original, rule.other)
	}
}

func TestWhatGoWorksOutAtOnceCanDiffer(t *testing.T) {
	const base = required + `resource "rec_object" "a" { name = "a" }` + "\n"
	for _, c := range []struct {
		original string
		declare  func(s *infra.Scope, a *rec.Object)
		want     []string
	}{
		{`output "o" { value = "${local.l}!" }` + "\n" + `locals { l = "${rec_object.a.id}?" }`,
			func(s *infra.Scope, a *rec.Object) { infra.Export(s, "o", infra.Format("%s?!", a.ID)) }, nil},
		{`output "o" { value = [local.l, local.l] }` + "\n" + `locals { l = uuid() }`,
			func(s *infra.Scope, _ *rec.Object) {
				infra.Export(s, "o", []any{tf.Call[infra.String]("uuid"), tf.Call[infra.String]("uuid")})
			}, []string{"local.l: ", "output.o: value", "output.o: dependencies"}},
		{`locals { l = 1 }`, func(*infra.Scope, *rec.Object) {}, []string{"local.l: "}},
		{`data "rec_lookup" "d" { name = local.l }` + "\n" + `locals { l = rec_object.a.name }`,
			func(s *infra.Scope, a *rec.Object) { infra.Read(s, "d", rec.DataLookup{Name: a.Name}) },
			[]string{"data.rec_lookup.d: read after changes to"}},
		{`variable "on" { type = bool }
resource "rec_object" "b" {
  name = "b"
  dynamic "label" {
    for_each = var.on ? [rec_object.a.id] : []
    content { text = "on" }
  }
}`, func(s *infra.Scope, _ *rec.Object) {
			on := infra.Variable(s, "on", infra.Var[infra.Bool]{})
			infra.Add(s, "b", rec.Object{Name: infra.Str("b"), Label: infra.When(on, infra.ListOf(rec.Object_Label{Text: infra.Str("on")}))})
		}, []string{"rec_object.b: dependencies"}},
		{"terraform {\n" + `backend "local" { path = "/states/one" }` + "\n}", func(s *infra.Scope, _ *rec.Object) {
			infra.StoreState(s, local.New(local.Config{Path: "/states/two"}))
		}, []string{"backend: Path", "backend: WorkspaceDir"}},
		{"terraform {\n" + `backend "s3" { bucket = "b" }` + "\n}", func(*infra.Scope, *rec.Object) {}, []string{"backend: kind"}},
	} {
		var places []string
		for _, d := range differences(t, base+c.original, t.TempDir(), func(s *infra.Scope) { c.declare(s, infra.Add(s, "a", rec.Object{Name: infra.Str("a")})) }) {
			places = append(places, d.Address+": "+d.Part)
		}
		assert.Equal(t, c.want, places, c.original)
	}
}

func TestACallMayPassADefault(t *testing.T) {
	module := func(argument, settings string) string {
		return "variable \"v\" {}\nmodule \"m\" {\nsource = \"./child\"\n" + argument + "\n}\n---\nvariable \"x\" {\nnullable = false\n" + settings + "\n}"
	}
	for _, c := range []struct {
		original, other string
		same            bool
	}{
		{``, `x = "a"`, true},
		{``, `x = "b"`, false},
		{`x = "b"`, `x = "b"`, true},
		{`x = var.v`, `x = var.v`, false},
		{`x = var.v`, `x = var.v == null ? "a" : var.v`, true},
	} {
		assert.Equal(t, c.same, between(t, module(c.original, `default = "a"`), module(c.other, "")) == nil, c)
	}
}

func TestADefaultFromAFileIsCompared(t *testing.T) {
	for content, same := range map[string]bool{`v_default = "hunter2"`: true, `v_default = "hunter3"`: false, `v = "hunter2"`: false} {
		dir := t.TempDir()
		require.NoError(t, os.WriteFile(filepath.Join(dir, "a.auto.tfvars"), []byte(content), 0o600))
		found := differences(t, `variable "v" { default = "hunter2" }`, dir, func(s *infra.Scope) {
			tf.Variable(s, "v", tf.Var[infra.String]{Untyped: true, DefaultFrom: "v_default"})
		})
		assert.Equal(t, same, found == nil, content)
		for _, d := range found {
			assert.NotContains(t, d.HCL+d.Go, "hunter")
		}
	}
}
