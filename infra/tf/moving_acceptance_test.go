//go:build acceptance

package tf_test

import (
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/corbel-iac/corbel/infra"
	"github.com/corbel-iac/corbel/infra/tf"
	"github.com/corbel-iac/corbel/internal/testing/recorder/rec"
)

const requireRecorder = `terraform {
  required_providers {
    rec = { source = "corbel-iac/rec" }
  }
}
`

// movable is a block in both languages. Neither spelling knows on which side the other blocks are.
type movable struct {
	name, hcl string
	declare   func(*infra.Scope)
}

func text(s *infra.Scope, reference string) infra.String { return tf.Ref[infra.String](s, reference) }

type childPorts struct {
	infra.Object
	Name infra.String
}

var movables = []movable{
	{"variable", `variable "host" {
  type    = string
  default = "home"
}`, func(s *infra.Scope) {
		infra.Variable(s, "host", infra.Var[infra.String]{Default: infra.Str("home")})
	}},
	{"provider", `provider "rec" { host = var.host }`, func(s *infra.Scope) {
		infra.Configure(s, rec.Provider{Host: text(s, "var.host")})
	}},
	{"base", `resource "rec_object" "base" { name = "base" }`, func(s *infra.Scope) {
		infra.Add(s, "base", rec.Object{Name: infra.Str("base")})
	}},
	{"alias", `provider "rec" {
  alias = "east"
  host  = rec_object.base.id
}`, func(s *infra.Scope) {
		infra.Alias(s, "east", rec.Provider{Host: text(s, "rec_object.base.id")})
	}},
	{"local", `locals { prefix = "${rec_object.base.id}-" }`, func(s *infra.Scope) {
		infra.Local(s, "prefix", infra.Format("%s-", infra.Forward[rec.Object](s, "base").ID))
	}},
	{"many", `resource "rec_object" "many" {
  for_each = { a = "1", b = "2" }
  name     = "${local.prefix}${each.key}"
  secret   = rec_object.base.password
}`, func(s *infra.Scope) {
		prefix, base := text(s, "local.prefix"), tf.Ref[rec.Object](s, "rec_object.base")
		infra.ForEach(s, "many", infra.MapOf(map[string]infra.String{"a": infra.Str("1"), "b": infra.Str("2")}), func(key, _ infra.String) rec.Object {
			return rec.Object{Name: infra.Format("%s%s", prefix, key), Secret: base.Password}
		})
	}},
	{"module", `module "child" {
  source    = "./child"
  providers = { rec = rec.east }
  name      = rec_object.many["a"].id
}`, func(s *infra.Scope) {
		child := s.Module("child", infra.Using(tf.Provider[rec.Provider](s, "east")))
		this := infra.Add(child, "this", rec.Object{Name: text(s, `rec_object.many["a"].id`)})
		tf.Outputs(child, childPorts{Name: this.ID})
	}},
	{"top", `resource "rec_object" "top" {
  provider   = rec.east
  name       = module.child.name
  depends_on = [module.child, rec_object.many]
  lifecycle { replace_triggered_by = [rec_object.base] }
}`, func(s *infra.Scope) {
		infra.Add(s, "top", rec.Object{Name: text(s, "module.child.name")}, infra.Using(tf.Provider[rec.Provider](s, "east")),
			infra.DependsOn(tf.Ref[infra.Any](s, "module.child"), tf.Ref[infra.Any](s, "rec_object.many")),
			infra.ReplaceTriggeredBy(infra.Forward[rec.Object](s, "base")))
	}},
	{"output", `output "top" { value = rec_object.top.host }`, func(s *infra.Scope) {
		infra.Export(s, "top", text(s, "rec_object.top.host"))
	}},
}

func TestAcceptanceBlocksMoveToGoOneAtATime(t *testing.T) {
	backwards := slices.Clone(movables)
	slices.Reverse(backwards)
	for name, order := range map[string][]movable{"dependencies-first": movables, "dependents-first": backwards} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			var moved []movable
			p := newPeers(t, t.TempDir(), func(s *infra.Scope) {
				for _, block := range moved {
					block.declare(s)
				}
				includeHere(s)
			})
			write(t, p.dir, "versions.tf", requireRecorder)
			write(t, p.dir, "child/main.tf", requireRecorder+`variable "name" {}
resource "rec_object" "this" { name = var.name }
output "name" { value = rec_object.this.id }`)
			for _, block := range order {
				write(t, p.dir, block.name+".tf", block.hcl)
			}
			p.tofu.Run(t, "init")
			p.tofu.Run(t, "apply", "-auto-approve")
			before := stored(t, p.dir)
			for i, block := range order {
				require.NoError(t, os.Remove(filepath.Join(p.dir, block.name+".tf")))
				moved = append(moved, block)
				require.Empty(t, p.corbelPlan().pending(), "after moving %s", block.name)
				if i%3 == 1 {
					checkExport(t, p)
				}
			}
			p.corbelApply()
			same(t, "the states differ", before, stored(t, p.dir))
		})
	}
}
