package job

import (
	"slices"
	"sync"

	"github.com/zclconf/go-cty/cty"

	"github.com/corbel-iac/corbel/internal/addrs"
	"github.com/corbel-iac/corbel/internal/program"
	"github.com/corbel-iac/corbel/internal/provider/objchange"
	"github.com/corbel-iac/corbel/internal/provider/schema"
	"github.com/corbel-iac/corbel/runtime/internal/state"
)

// minForeign is the length from which a secret is looked for in other objects than its own.
const minForeign = 12

// secrets holds the texts that the run has met, for finding them where providers repeat them.
type secrets struct {
	mu    sync.RWMutex
	texts objchange.Texts
	held  map[holding]bool
}

// holding is a secret and the resource that has it. That is zero for a variable or a provider.
type holding struct {
	secret string
	holder addrs.Declaration
}

// Conceal keeps the secrets of a configuration out of messages, and splits off its marks.
func (j *Job) Conceal(block *schema.Block, configuration cty.Value) (cty.Value, objchange.Paths) {
	bare, paths := objchange.Split(configuration)
	if paths != nil {
		j.Report.Conceal(configuration)
	}
	if !bare.IsKnown() {
		return bare, paths
	}
	for _, path := range objchange.SensitivePaths(block, bare) {
		if secret, _ := objchange.At(bare, path); !secret.IsNull() {
			j.Report.Conceal(objchange.Mark(secret, []cty.Path{nil}))
		}
	}
	return bare, paths
}

// NoteSecrets has the secrets of a value looked for in all that depends on their holder, or everywhere if that is zero.
// No further, since a sensitive argument may be given a public value, such as the ID of a network.
func (j *Job) NoteSecrets(holder addrs.Declaration, value cty.Value) {
	s := &j.secrets
	for secret := range objchange.SureSecrets(value) {
		if len(secret) < minForeign {
			continue
		}
		s.mu.Lock()
		if s.held == nil {
			s.held = map[holding]bool{}
		}
		s.texts.Add(secret)
		s.held[holding{secret, holder}] = true
		s.mu.Unlock()
	}
}

// SecretsAround returns the search for noted secrets in the texts of a resource, which may be nil. It is nil if there are none.
func (j *Job) SecretsAround(r *program.Resource) func(text string) []string {
	s := &j.secrets
	s.mu.RLock()
	defer s.mu.RUnlock()
	if s.held == nil {
		return nil
	}
	return func(text string) []string {
		s.mu.RLock()
		defer s.mu.RUnlock()
		return slices.DeleteFunc(s.texts.In(text), func(secret string) bool {
			holds := func(d state.Dependency) bool { return s.held[holding{secret, d.Resource()}] }
			return !s.held[holding{secret: secret}] && (r == nil || !slices.ContainsFunc(j.Dependencies(r.Node).Closure(), holds))
		})
	}
}
