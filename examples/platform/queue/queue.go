// Package queue is a component: an SQS queue that sets aside the messages that keep failing.
package queue

import (
	"time"

	"github.com/corbel-iac/corbel/examples/gen/aws"
	"github.com/corbel-iac/corbel/infra"
)

// Config describes a queue.
type Config struct {
	Name string
	// Timeout is how long a consumer has for one message.
	Timeout time.Duration
	// Attempts is how often a message is tried before it is set aside.
	Attempts infra.Number
}

// New declares the queue, and a second one for its dead letters.
func New(s *infra.Scope, c Config) *aws.SqsQueue {
	if c.Timeout > 12*time.Hour {
		s.Errorf("the timeout is %s, but SQS allows 12 hours at most", c.Timeout)
	}
	infra.Assert(s, infra.AtLeast(c.Attempts, 1), "A message needs at least one attempt.")
	infra.Check(s, "retries", infra.Greater(c.Attempts, 1), "With one attempt, every hiccup sets a message aside.")

	queue := infra.Add(s, "this", aws.SqsQueue{Name: infra.Str(c.Name), VisibilityTimeoutSeconds: infra.Num(c.Timeout.Seconds())},
		// The resource below owns the policy, which moto returns with other spacing.
		infra.IgnoreChanges(func(self *aws.SqsQueue) infra.Fields { return infra.Fields{self.RedrivePolicy} }))
	dead := infra.Add(s, "dead", aws.SqsQueue{Name: infra.Str(c.Name + "-dead")})
	infra.Add(s, "this", aws.SqsQueueRedrivePolicy{
		QueueURL:      queue.URL,
		RedrivePolicy: infra.JSONEncode(map[string]any{"deadLetterTargetArn": dead.Arn, "maxReceiveCount": c.Attempts}),
	})
	return queue
}
