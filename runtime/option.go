package runtime

import (
	"errors"

	"github.com/corbel-iac/corbel/internal/addrs"
	"github.com/corbel-iac/corbel/runtime/internal/engine"
	"github.com/corbel-iac/corbel/runtime/internal/engine/planner"
	"github.com/corbel-iac/corbel/runtime/internal/plan"
)

// Option changes one run. The zero value changes nothing.
type Option struct{ apply func(*request) error }

type request struct {
	engine.Request
	unlocked  bool
	reviewers []func(*Plan) error
}

func newRequest(mode plan.Mode, options []Option) (*request, error) {
	r := &request{Request: engine.Request{Mode: mode}}
	for _, option := range options {
		if option.apply == nil {
			continue
		}
		if err := option.apply(r); err != nil {
			return nil, err
		}
	}
	return r, nil
}

func (r *request) review(p *Plan) error {
	for _, reviewer := range r.reviewers {
		if err := reviewer(p); err != nil {
			return err
		}
	}
	return nil
}

// Target limits a run to some modules, resources or instances and what they
// depend on. A destroy takes what depends on them instead.
func Target(addresses ...string) Option {
	return Option{func(r *request) (err error) {
		if len(addresses) == 0 {
			return errors.New("no address was given to Target, which would mean everything")
		}
		r.Targets, err = appendParsed(r.Targets, addresses, addrs.ParseTarget)
		return err
	}}
}

// Exclude leaves some modules, resources or instances out of a run, with all that depends
// on them. A destroy leaves out what they depend on instead. It does not go with Target.
func Exclude(addresses ...string) Option {
	return Option{func(r *request) (err error) {
		r.Excludes, err = appendParsed(r.Excludes, addresses, addrs.ParseTarget)
		return err
	}}
}

// Replace replaces instances even if nothing else calls for it. It fits Plan and Apply.
func Replace(addresses ...string) Option {
	return Option{func(r *request) (err error) {
		r.Replace, err = appendParsed(r.Replace, addresses, addrs.ParseInstance)
		return err
	}}
}

func appendParsed[T any](parsed []T, addresses []string, parse func(string) (T, error)) ([]T, error) {
	for _, address := range addresses {
		next, err := parse(address)
		if err != nil {
			return nil, err
		}
		parsed = append(parsed, next)
	}
	return parsed, nil
}

// SkipRefresh trusts the state and reads no managed object, except one whose
// provider has got its settings from an earlier round. It does not fit Refresh.
func SkipRefresh() Option { return refreshing(planner.ReadNone) }

// RefreshChanged plans from the state, reads the objects that would change and those that the changes are
// made from, and plans again. It finds no drift in the others, which [Plan.Unread] counts. It does not fit Refresh.
func RefreshChanged() Option { return refreshing(planner.ReadChanged) }

// RefreshBulk gives the same plan as the default with fewer requests, for the types that their provider can list.
func RefreshBulk() Option { return refreshing(planner.ReadBulk) }

func refreshing(way planner.Refresh) Option {
	return Option{func(r *request) error {
		if r.Refresh != planner.ReadAll && r.Refresh != way {
			return errors.New("only one of SkipRefresh, RefreshChanged and RefreshBulk can be given")
		}
		r.Refresh = way
		return nil
	}}
}

// SkipLock plans with read access alone: it takes no lock and writes nothing to the backend. Options.Warn hears of
// a run that is under way. It fits Plan and PlanDestroy, and ApplyPlan takes the plan only if the state has not moved.
func SkipLock() Option {
	return Option{func(r *request) error {
		r.unlocked = true
		return nil
	}}
}

// Review shows each round's plan to a function before any of it is applied.
// An error from the function ends the run, which returns it. Earlier rounds stay applied.
// Such a plan of Apply, Destroy or Refresh cannot be saved or passed to ApplyPlan.
func Review(review func(*Plan) error) Option {
	return Option{func(r *request) error {
		if review == nil {
			return errors.New("no function was given to Review, which would approve everything")
		}
		r.reviewers = append(r.reviewers, review)
		return nil
	}}
}
