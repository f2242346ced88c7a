package docs_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/corbel-iac/corbel/examples/gen/aws"
	"github.com/corbel-iac/corbel/infra"
	"github.com/corbel-iac/corbel/runtime/backend/s3"
	"github.com/corbel-iac/corbel/synth/synthtest"
)

func Program(s *infra.Scope) {
	infra.StoreState(s, s3.New(s3.Config{Bucket: "acme-states", Key: "uploads.tfstate", Region: "eu-west-1"}))
	infra.Configure(s, aws.Provider{Region: infra.Str("eu-west-1")})

	bucket := infra.Add(s, "uploads", aws.S3Bucket{Bucket: infra.Str("acme-uploads")}, infra.PreventDestroy())
	infra.Add(s, "uploads", aws.S3BucketVersioning{
		Bucket:                  bucket.ID,
		VersioningConfiguration: &aws.S3BucketVersioning_VersioningConfiguration{Status: infra.Str("Enabled")},
	})
	infra.Export(s, "objects", infra.Format("%s/*", bucket.Arn))
}

func TestUploadsAreVersioned(t *testing.T) {
	g := synthtest.Synth(t, Program)
	g.AssertEdge("aws_s3_bucket_versioning.uploads", "aws_s3_bucket.uploads")

	versioning := synthtest.Resource[aws.S3BucketVersioning](g, "aws_s3_bucket_versioning.uploads")
	assert.Equal(t, "Enabled", synthtest.Value(g, versioning.VersioningConfiguration.Status))
}
