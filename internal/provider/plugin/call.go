package plugin

import (
	"context"
	"fmt"
	"strconv"
	"strings"
	"time"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"

	"github.com/corbel-iac/corbel/internal/diag"
	"github.com/corbel-iac/corbel/internal/provider/plugin/wire"
)

// crashGrace is how long a provider that dropped the connection has to finish dying.
const crashGrace = 5 * time.Second

// method is a call's full name in each protocol.
type method struct{ v5, v6 string }

func renamed(v5, v6 string) method {
	return method{"/tfplugin5.Provider/" + v5, "/tfplugin6.Provider/" + v6}
}

func (m method) in(protocol int) string {
	if protocol == 5 {
		return m.v5
	}
	return m.v6
}

func named(name string) method { return renamed(name, name) }

var (
	getSchema          = renamed("GetSchema", "GetProviderSchema")
	getIdentitySchemas = named("GetResourceIdentitySchemas")
	validateProvider   = renamed("PrepareProviderConfig", "ValidateProviderConfig")
	validateResource   = renamed("ValidateResourceTypeConfig", "ValidateResourceConfig")
	validateDataSource = renamed("ValidateDataSourceConfig", "ValidateDataResourceConfig")
	configure          = renamed("Configure", "ConfigureProvider")
	upgradeState       = named("UpgradeResourceState")
	upgradeIdentity    = named("UpgradeResourceIdentity")
	readResource       = named("ReadResource")
	planChange         = named("PlanResourceChange")
	applyChange        = named("ApplyResourceChange")
	importResource     = named("ImportResourceState")
	moveResource       = named("MoveResourceState")
	readDataSource     = named("ReadDataSource")
	callFunction       = named("CallFunction")
	stopProvider       = renamed("Stop", "StopProvider")
)

// operation says what a call is for, such as "creating" "aws_vpc".
type operation struct {
	doing, subject string
	// ifLost tells the user what to do if the reply never comes.
	ifLost   string
	mayDefer bool
}

func (o operation) String() string { return o.doing + " " + o.subject }

type reply interface {
	proto.Message
	GetDiagnostics() []*wire.Diagnostic
}

func (c *connection) invoke(ctx context.Context, m method, request, response proto.Message) error {
	return c.attend(ctx, func() error { return c.transmit(ctx, m, request, response) })
}

// attend makes a call of any kind.
func (c *connection) attend(ctx context.Context, call func() error) error {
	defer c.process.guest.Answered()
	if c.sweeper == nil {
		return call()
	}
	return c.sweeper.around(ctx, call)
}

// stopIdle has no deadline: a Stop that was given up on could still arrive, and cut a later call short.
func (c *connection) stopIdle() {
	_ = c.transmit(context.Background(), stopProvider, &wire.Empty{}, &wire.StopReply{})
}

func (c *connection) transmit(ctx context.Context, m method, request, response proto.Message) error {
	return c.channel.Invoke(ctx, m.in(c.protocol), request, response)
}

// call returns the provider's diagnostics, or else why it has not answered.
func (c *connection) call(ctx context.Context, op operation, m method, request proto.Message, response reply) (problems diag.List, answered bool) {
	if err := c.invoke(ctx, m, request, response); err != nil {
		return diag.List{c.explain(ctx, op, err)}, false
	}
	problems = decodeDiagnostics(response.GetDiagnostics())
	if r, ok := response.(interface{ GetDeferred() *wire.Empty }); ok && r.GetDeferred() != nil && !op.mayDefer {
		problems = append(problems, c.bug(op, "it deferred the work, which it was not allowed to do"))
	}
	return problems, true
}

func (c *connection) bug(op operation, what string) diag.Diagnostic {
	return diag.Errorf(diag.Pos{}, "provider %s gave an invalid reply while %s: %s", c.name, op, what).
		Mend("This is a bug in the provider. Report it to the provider's maintainers.")
}

func unimplemented(err error) bool { return status.Code(err) == codes.Unimplemented }

func (c *connection) explain(ctx context.Context, op operation, err error) diag.Diagnostic {
	var problem diag.Diagnostic
	switch code := status.Code(err); {
	case ctx.Err() != nil || code == codes.DeadlineExceeded:
		problem = diag.Errorf(diag.Pos{}, "interrupted while provider %s was %s", c.name, op)
	case c.closed.Load():
		problem = diag.Errorf(diag.Pos{}, "provider %s was shut down while %s", c.name, op)
	case code == codes.Unimplemented:
		return diag.Errorf(diag.Pos{}, "provider %s does not support %s", c.name, op).Mend("A newer version of it may.")
	case code == codes.Unavailable || c.process.exited():
		problem = c.explainCrash(op, err)
	default:
		problem = diag.Errorf(diag.Pos{}, "provider %s failed while %s: %s", c.name, op, status.Convert(err).Message())
	}
	problem.Detail = strings.TrimSpace(problem.Detail + "\n" + op.ifLost)
	return problem
}

// explainCrash gives the provider's last words to the first call that notices, and spares the rest.
func (c *connection) explainCrash(op operation, err error) diag.Diagnostic {
	if !c.process.exitsWithin(crashGrace) {
		c.crashReported.Store(true)
		return c.process.failure("lost the connection to provider %s while %s: %s", c.name, op, status.Convert(err).Message())
	}
	summary := fmt.Sprintf("provider %s crashed while %s (%s)", c.name, op, c.process.cmd.ProcessState)
	if c.crashReported.Swap(true) {
		return diag.Diagnostic{Summary: summary}
	}
	return c.process.failure("%s", summary)
}

func decodeDiagnostics(encoded []*wire.Diagnostic) diag.List {
	var problems diag.List
	for _, d := range encoded {
		problem := diag.Diagnostic{Summary: d.Summary, Detail: d.Detail, Attribute: spellPath(d.Path)}
		if d.Severity == wire.Diagnostic_WARNING {
			problem.Severity = diag.Warning
		}
		problems = append(problems, problem)
	}
	return problems
}

func spellPath(path *wire.Path) string {
	var text string
	for _, step := range path.GetSteps() {
		switch {
		case step.Name != nil:
			text += "." + *step.Name
		case step.Key != nil:
			text += "[" + strconv.Quote(*step.Key) + "]"
		case step.Index != nil:
			text += "[" + strconv.FormatInt(*step.Index, 10) + "]"
		}
	}
	return strings.TrimPrefix(text, ".")
}
