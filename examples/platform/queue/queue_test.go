package queue_test

import (
	"testing"
	"time"

	"github.com/corbel-iac/corbel/examples/gen/aws"
	"github.com/corbel-iac/corbel/examples/platform/queue"
	"github.com/corbel-iac/corbel/infra"
	"github.com/corbel-iac/corbel/synth/synthtest"
)

func TestDeadLettersHaveAQueue(t *testing.T) {
	g := synthtest.Synth(t, func(s *infra.Scope) {
		queue.New(s, queue.Config{Name: "jobs", Timeout: time.Minute, Attempts: infra.Num(3)})
	})
	g.AssertEdge("aws_sqs_queue_redrive_policy.this", "aws_sqs_queue.dead")
	g.AssertNoWarnings()
}

func TestWrongInputsAreRefused(t *testing.T) {
	wrong := func(s *infra.Scope) {
		queue.New(s, queue.Config{Name: "jobs", Timeout: 24 * time.Hour, Attempts: infra.Num(0)})
	}
	synthtest.AssertRefused(t, wrong, "SQS allows 12 hours at most")
	synthtest.AssertRefused(t, wrong, "at least one attempt")
}

func TestAQueueCanBecomeTheComponent(t *testing.T) {
	before := synthtest.Synth(t, func(s *infra.Scope) {
		infra.Add(s, "jobs", aws.SqsQueue{Name: infra.Str("jobs")})
	})
	after := synthtest.Synth(t, func(s *infra.Scope) {
		jobs := queue.New(s.Module("jobs"), queue.Config{Name: "jobs", Timeout: time.Minute, Attempts: infra.Num(3)})
		infra.Moved(s, "aws_sqs_queue.jobs", jobs)
	})
	after.AssertKeeps(before)
}
