package runtime_test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/corbel-iac/corbel/infra"
	"github.com/corbel-iac/corbel/infra/tf"
	"github.com/corbel-iac/corbel/internal/testing/leak"
	"github.com/corbel-iac/corbel/internal/testing/recorder"
	"github.com/corbel-iac/corbel/internal/testing/recorder/rec"
	"github.com/corbel-iac/corbel/runtime"
)

// leasing runs programs in one directory, and reads what the recorder has logged.
type leasing struct {
	*testing.T
	dir   string
	world recorder.World
}

func newLeasing(t *testing.T) leasing {
	t.Parallel()
	dir := t.TempDir()
	return leasing{t, dir, recorder.In(dir)}
}

func (l leasing) stack(program func(*infra.Scope), vars map[string]any) *runtime.Stack {
	stack, err := runtime.New(program, runtime.Options{Dir: l.dir, Vars: vars})
	require.NoError(l, err)
	return stack
}

// log lists the calls that have ended, but for plans, reads and settings without a token.
func (l leasing) log() (lines []string) {
	calls, _ := l.world.Calls() // A test that waits asks again.
	for _, call := range calls {
		if call.Done && call.Op != recorder.Plan && call.Op != recorder.Read && call.ID+call.Token != "" {
			lines = append(lines, string(call.Op)+" "+call.ID+call.Token)
		}
	}
	return lines
}

func (l leasing) expect(lines ...string) {
	l.Helper()
	assert.Equal(l, lines, l.log())
	require.NoError(l, l.world.ClearCalls())
}

func (l leasing) await(line string, times int) {
	l.Helper()
	require.Eventually(l, func() bool {
		return len(slices.DeleteFunc(l.log(), func(other string) bool { return other != line })) >= times
	}, 2*time.Minute, 10*time.Millisecond, line)
}

func (l leasing) assertNoFileHolds(text string) {
	l.Helper()
	for name, content := range leak.Files(l, l.dir) {
		if !strings.HasPrefix(name, "rec/") {
			assert.False(l, leak.Holds(content, text), name)
		}
	}
}

func (l leasing) saved(stack *runtime.Stack, plan func(context.Context, ...runtime.Option) (*runtime.Plan, error)) *runtime.Plan {
	planned, err := plan(l.Context())
	require.NoError(l, err)
	require.NoError(l, planned.Save(filepath.Join(l.dir, "tfplan")))
	planned, err = stack.LoadPlan(filepath.Join(l.dir, "tfplan"))
	require.NoError(l, err)
	return planned
}

func lease(s *infra.Scope, name string) *rec.EphemeralLease {
	return infra.Open(s, name, rec.EphemeralLease{Name: infra.Str(name)})
}

func leasedObject(s *infra.Scope) {
	lease(s, "idle")
	infra.Add(s, "db", rec.Object{Name: infra.Str("db"), Token: infra.Local(s, "token", lease(s, "l").Token)})
}

func TestEachPhaseOpensWhatItNeeds(t *testing.T) {
	l := newLeasing(t)
	stack := l.stack(leasedObject, nil)
	require.NoError(t, stack.Validate(t.Context()))
	l.expect()

	planned := l.saved(stack, stack.Plan)
	l.expect("open l-1", "close l-1")
	_, err := stack.ApplyPlan(t.Context(), planned)
	require.NoError(t, err)
	l.expect("open l-2", "create db-1", "close l-2")
	objects, err := l.world.Objects()
	require.NoError(t, err)
	assert.Equal(t, recorder.LeaseToken("l-2"), objects["db-1"].Token)
	l.assertNoFileHolds(recorder.LeaseToken(""))

	_, err = stack.Apply(t.Context())
	require.NoError(t, err)
	l.expect("open l-3", "close l-3")
	_, err = stack.Refresh(t.Context())
	require.NoError(t, err)
	_, err = stack.Destroy(t.Context())
	require.NoError(t, err)
	l.expect("delete db-1")
}

func TestAProviderIsConfiguredFromALeaseThatIsOpen(t *testing.T) {
	l := newLeasing(t)
	stack := l.stack(func(s *infra.Scope) {
		infra.Configure(s, rec.Provider{})
		token := infra.Format("%s/%v", lease(s, "l").ID, infra.Applying(s))
		infra.Add(s, "db", rec.Object{Name: infra.Str("db")}, infra.Using(infra.Alias(s, "inner", rec.Provider{Token: token})))
	}, nil)
	_, err := stack.ApplyPlan(t.Context(), l.saved(stack, stack.Plan))
	require.NoError(t, err)
	l.expect("open l-1", "configure l-1/false", "close l-1", "open l-2", "configure l-2/true", "create db-1", "close l-2")
	l.assertNoFileHolds("/true")

	planned := l.saved(stack, stack.PlanDestroy)
	l.assertNoFileHolds("/false")
	_, err = stack.ApplyPlan(t.Context(), planned)
	require.NoError(t, err)
	l.expect("open l-3", "configure l-3/false", "close l-3", "open l-4", "configure l-4/true", "delete db-1", "close l-4")
}

func TestALeaseWaitsForWhatItIsMadeFrom(t *testing.T) {
	l := newLeasing(t)
	_, err := l.stack(func(s *infra.Scope) {
		infra.Configure(s, rec.Provider{})
		vault := infra.Add(s, "vault", rec.Object{Name: infra.Str("vault")})
		outer := infra.Open(s, "outer", rec.EphemeralLease{Name: infra.Str("outer"), Value: vault.Name})
		inner := infra.Open(s, "inner", rec.EphemeralLease{Name: infra.Str("inner"), Value: outer.Token})
		infra.Add(s, "db", rec.Object{Name: infra.Str("db")}, infra.Using(infra.Alias(s, "inner", rec.Provider{Token: inner.ID})))
	}, nil).Apply(t.Context())
	require.NoError(t, err)
	l.expect("create vault-1",
		"open outer-1", "open inner-1", "configure inner-1", "close inner-1", "close outer-1",
		"open outer-2", "open inner-2", "configure inner-2", "create db-1", "close inner-2", "close outer-2")
}

func TestALeaseIsRenewedAndClosedAfterItsLastUse(t *testing.T) {
	l := newLeasing(t)
	stack := l.stack(func(s *infra.Scope) {
		renewed := infra.Open(s, "l", rec.EphemeralLease{Name: infra.Str("l"), Renewals: infra.Num(2)})
		db := infra.Add(s, "db", rec.Object{Name: infra.Str("db"), Token: renewed.Token})
		infra.Add(s, "slow", rec.Object{Name: infra.Str("slow"), Value: db.ID})
	}, nil)
	hold := func(name string) {
		require.NoError(t, l.world.SetFaults(recorder.Fault{Op: recorder.Create, Name: name, Hold: true}))
	}
	hold("db")
	ended := make(chan error)
	go func() {
		_, err := stack.Apply(t.Context())
		ended <- err
	}()
	l.await("renew l-2", 2)
	hold("slow")
	l.await("close l-2", 1)
	hold("nothing")
	require.NoError(t, <-ended)
	log := l.log()
	assert.Equal(t, []string{"open l-2", "renew l-2", "renew l-2", "create db-1", "close l-2", "create slow-1"}, log[slices.Index(log, "open l-2"):])
}

func TestALeaseIsClosedAfterAFailureOrAnInterrupt(t *testing.T) {
	l := newLeasing(t)
	stack := l.stack(leasedObject, nil)
	require.NoError(t, l.world.SetFaults(recorder.Fault{Op: recorder.Plan, Fail: true}))
	_, err := stack.Apply(t.Context())
	require.ErrorContains(t, err, "injected failure")
	l.expect("open l-1", "close l-1")

	require.NoError(t, l.world.SetFaults(recorder.Fault{Op: recorder.Create, Fail: true}))
	_, err = stack.Apply(t.Context())
	require.ErrorContains(t, err, "injected failure")
	l.expect("open l-2", "close l-2", "open l-3", "close l-3")

	require.NoError(t, l.world.SetFaults(recorder.Fault{Op: recorder.Create, Hold: true}))
	ctx, interrupt := context.WithCancel(t.Context())
	ended := make(chan error)
	go func() {
		_, err := stack.Apply(ctx)
		ended <- err
	}()
	require.Eventually(t, func() bool {
		calls, _ := l.world.Calls()
		return slices.ContainsFunc(calls, func(call recorder.Call) bool { return call.Op == recorder.Create })
	}, 2*time.Minute, 10*time.Millisecond)
	interrupt()
	require.Error(t, <-ended)
	l.expect("open l-4", "close l-4", "open l-5", "close l-5")
}

func TestASavedPlanKeepsNoEphemeralVariable(t *testing.T) {
	l := newLeasing(t)
	program := func(s *infra.Scope) {
		token := infra.Variable(s, "token", infra.Var[infra.String]{Ephemeral: true, Optional: true})
		infra.Add(s, "db", rec.Object{Name: infra.Str("db"), Token: token})
	}
	planning := l.stack(program, map[string]any{"token": "given-at-plan"})
	planned := l.saved(planning, planning.Plan)
	document, err := planned.JSON()
	require.NoError(t, err)
	assert.NotContains(t, string(document), "given-at")

	_, err = l.stack(program, nil).ApplyPlan(t.Context(), planned)
	require.ErrorContains(t, err, "keeps none, since it is ephemeral")
	_, err = l.stack(program, map[string]any{"token": "given-at-apply"}).ApplyPlan(t.Context(), planned)
	require.NoError(t, err)
	objects, err := l.world.Objects()
	require.NoError(t, err)
	assert.Equal(t, "given-at-apply", objects["db-1"].Token)
	l.assertNoFileHolds("given-at")
}

func TestTheSchemaTellsWhereLoadedHCLMayUseAnEphemeralValue(t *testing.T) {
	l := newLeasing(t)
	require.NoError(t, os.WriteFile(filepath.Join(l.dir, "main.tf"), []byte(`terraform {
  required_providers { rec = { source = "corbel-iac/rec" } }
}
ephemeral "rec_lease" "l" { name = "l" }
locals { token = ephemeral.rec_lease.l.token }
resource "rec_object" "db" {
  name  = "db"
  token = local.token
  value = local.token
}
resource "rec_object" "nested" {
  name     = "nested"
  settings = { pin = local.token }
}`), 0o600))
	stack := l.stack(func(s *infra.Scope) { tf.Include(s, ".") }, nil)
	const refusal = `main.tf:9: rec_object.db: value: an ephemeral value reaches .*\n.*ephemeral.rec_lease.l .*main.tf:4.*\n.*local.token .*main.tf:5`
	assert.Regexp(t, refusal, stack.Validate(t.Context()))
	_, err := stack.Apply(t.Context())
	assert.Regexp(t, refusal, err)
	assert.ErrorContains(t, err, "rec_object.nested: settings: an ephemeral value reaches")
	assert.NotContains(t, fmt.Sprint(err), "token: an ephemeral")
	l.expect("open l-1", "close l-1")
}
