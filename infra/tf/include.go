package tf

import (
	"path/filepath"

	"github.com/corbel-iac/corbel/infra"
	"github.com/corbel-iac/corbel/internal/frontend/golang"
	"github.com/corbel-iac/corbel/internal/frontend/golang/govalue"
	"github.com/corbel-iac/corbel/internal/frontend/hcl"
)

// Include adds the HCL files of a directory to the scope, at their own addresses.
// A relative path starts in the working directory. In the root scope, the
// directory's variable files and its lock file count too.
//
// The HCL can refer to what Go declares in the same scope, before or after this
// call. Go refers to what the HCL declares with [infra.Forward], [Ref] and [Provider].
func Include(s *infra.Scope, dir string) {
	scope := (*golang.Scope)(s)
	host := scope.Host()
	host.Adopt(dir)
	hcl.Include(host, hcl.Dir{Path: filepath.ToSlash(dir)}, hcl.Located(scope.Modules()))
}

// Ref is the value of a reference to what the scope's included HCL declares, spelled as it is there:
//
//	tags := tf.Ref[infra.Map[infra.String]](s, "local.tags")
//	vpc := tf.Ref[infra.String](s, "module.vpc.vpc_id")
//	subnets := tf.Ref[infra.List[aws.Subnet]](s, "aws_subnet.private")
//
// V is an Output or a struct of the bindings. As with [infra.As], its fit is known only when the value is.
func Ref[V any](s *infra.Scope, reference string) (value V) {
	govalue.Fill(&value, hcl.Reference((*golang.Scope)(s).Referrer(), reference))
	return value
}

// Provider returns, for [infra.Using], the configuration that an included provider block declares
// with an alias. The handle does not hold its settings.
func Provider[P infra.Provider](s *infra.Scope, alias string) *P {
	handle := new(P)
	(*golang.Scope)(s).ProviderHandle(alias, handle)
	return handle
}
