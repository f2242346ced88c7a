//go:build acceptance

package examples_test

import (
	"encoding/base64"
	"net/http"
	"os"
	"path/filepath"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/corbel-iac/corbel/internal/testing/lab"
)

// TestAcceptancePlatform destroys nothing, since the AWS provider waits for minutes after it has deleted a queue.
func TestAcceptancePlatform(t *testing.T) {
	tr := trial{moto: lab.StartMoto(t)}
	states := cloud{t, tr.moto, "us-east-1"}
	states.call("s3", http.MethodPut, "/states", "")

	var running sync.WaitGroup
	for workspace, region := range map[string]string{"staging": "eu-west-1", "production": "us-east-2"} {
		running.Go(func() { t.Run(workspace, func(t *testing.T) { platform(t, tr, workspace, region) }) })
	}
	running.Wait()
	for _, key := range []string{"staging/network", "staging/app", "production/network", "production/app"} {
		assert.Contains(t, states.get("s3", "/states"), "<Key>env:/"+key+".tfstate<")
	}
}

func platform(t *testing.T, tr trial, workspace, region string) {
	aws := cloud{t, tr.moto, region}
	env := append(aws.environ(), "TF_WORKSPACE="+workspace, "TF_VAR_state_bucket=states")
	checkout := func() stack {
		s := tr.stack(t, "platform/app", env...)
		require.NoError(t, os.CopyFS(filepath.Join(s.dir, "worker"), os.DirFS("platform/app/worker")))
		return s
	}
	network, planner, app := tr.stack(t, "platform/network", env...), checkout(), checkout()
	network.run("apply", "--auto-approve")
	// This takes the time in which the provider waits for the queues.
	var judging sync.WaitGroup
	defer judging.Wait()
	judging.Go(func() { t.Run("network", network.isTwin) })

	planner.run("plan", "--out", filepath.Join(app.dir, "tfplan"))
	app.run("apply", "tfplan")

	launch := aws.query("ec2", "Action=DescribeLaunchTemplateVersions&LaunchTemplateId="+app.output("launch_template"))
	assert.Contains(t, network.run("output", "subnet_ids"), find(t, `(subnet-\w+)`, launch))
	script, err := base64.StdEncoding.DecodeString(find(t, `<userData>(.*?)<`, launch))
	require.NoError(t, err)
	assert.Regexp(t, `\nRELEASE=stable\nORDERS_QUEUE=http\S+/shop-`+workspace+`-orders\nEND\n`, string(script))
	assert.Contains(t, aws.get("lambda", "/2015-03-31/functions/shop-"+workspace+"-worker"), "shop-"+workspace+"-receipts")

	t.Run("app", app.isTwin)
}

// isTwin checks that neither engine finds anything more to do.
func (s stack) isTwin(t *testing.T) {
	s.t = t
	s.run("plan", "--detailed-exitcode")
	s.tofu()("plan", "-detailed-exitcode")
}
