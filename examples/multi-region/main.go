// Multi-region keeps a versioned bucket in a home region, and one in each of any
// number of others. All of it is tested against moto.
package main

import (
	"github.com/corbel-iac/corbel/examples/gen/aws"
	"github.com/corbel-iac/corbel/infra"
	"github.com/corbel-iac/corbel/runtime/cli"
)

func main() { cli.Main(Program("us-west-2", "ap-northeast-1")) }

// Program returns the program for the further regions. Before one is dropped
// from the list its alias must stay for one apply, to delete its bucket.
func Program(regions ...string) func(*infra.Scope) {
	return func(s *infra.Scope) {
		infra.Configure(s, aws.Provider{Region: infra.Str("eu-west-1")})
		name := infra.Variable(s, "name", infra.Var[infra.String]{
			Default:     infra.Str("corbel-ledger"),
			Description: "The start of each bucket's name.",
		})
		infra.Validate(s, name, infra.Matches(`^[a-z0-9-]{3,40}$`, name), "Use 3 to 40 lower-case letters, digits and hyphens.")

		home := Bucket(s.Module("home"), name)
		buckets := map[string]infra.String{"home": home.Bucket}
		for _, region := range regions {
			there := infra.Alias(s, region, aws.Provider{Region: infra.Str(region)})
			buckets[region] = Bucket(s.Module(region, infra.Using(there)), infra.Format("%s-%s", name, region)).Bucket
		}
		infra.Export(s, "buckets", infra.MapOf(buckets))
	}
}

// Bucket declares a versioned bucket, in the region of whichever provider its scope has.
func Bucket(s *infra.Scope, name infra.String) *aws.S3Bucket {
	bucket := infra.Add(s, "this", aws.S3Bucket{Bucket: name})
	infra.Add(s, "this", aws.S3BucketVersioning{
		Bucket:                  bucket.ID,
		VersioningConfiguration: &aws.S3BucketVersioning_VersioningConfiguration{Status: infra.Str("Enabled")},
	})
	return bucket
}
