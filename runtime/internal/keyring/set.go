package keyring

import (
	"cmp"
	"slices"
	"sync"

	"github.com/hashicorp/hcl/v2"

	"github.com/corbel-iac/corbel/internal/addrs"
	"github.com/corbel-iac/corbel/internal/diag"
	"github.com/corbel-iac/corbel/internal/encryption"
	"github.com/corbel-iac/corbel/internal/program/funcs"
)

// Set makes the rings of one configuration, which share their keys.
type Set struct {
	config encryption.Config
	// invalid is what is wrong with TF_ENCRYPTION, or with the settings as a whole.
	invalid error

	mu   sync.Mutex
	keys map[string]*key
}

// NewSet lays TF_ENCRYPTION over the program's settings, and touches no key yet. Relative paths start in dir.
func NewSet(c encryption.Config, dir string) *Set {
	s := &Set{keys: map[string]*key{}}
	s.config, s.invalid = c.WithEnvironment(func() *hcl.EvalContext { return funcs.Run{Dir: dir}.Context(slices.Collect(funcs.Names())...) })
	if s.invalid == nil {
		s.invalid = s.config.CheckUsed()
	}
	return s
}

// State is for the state and all that is kept beside it.
func (s *Set) State() (Ring, error) { return s.ring(s.config.State) }

// Plan is for saved plans. They hold the state, so they have its methods unless they are given others.
func (s *Set) Plan() (Ring, error) {
	target := s.config.Plan
	if target.Method == "" {
		target, target.Enforced = s.config.State, target.Enforced || s.config.State.Enforced
	}
	return s.ring(target)
}

// Remote is for another stack's state. declared is what Go says of it, if anything.
func (s *Set) Remote(addr addrs.Instance, declared encryption.Target) (Ring, error) {
	if named, ok := s.config.Remote[encryption.RemoteName(addr)]; ok {
		return s.ring(named)
	}
	if declared.Method != "" {
		return s.ring(declared)
	}
	return s.ring(s.config.Default)
}

func (s *Set) ring(target encryption.Target) (Ring, error) {
	if s.invalid != nil {
		return Ring{}, s.invalid
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	var r Ring
	for _, address := range target.Methods() {
		m, err := s.method(address, target.Pos)
		if err != nil {
			return Ring{}, err
		}
		r.methods = append(r.methods, m)
	}
	switch {
	case target.Method == "" && target.Fallbacks != nil:
		return Ring{}, diag.Errorf(target.Pos, "this block has a fallback, but no method")
	case target.Enforced && r.ReadsPlain():
		return Ring{}, diag.Errorf(cmp.Or(target.Pos, s.config.Plan.Pos), "encryption is enforced, but no method is set, or one is unencrypted")
	}
	return r, nil
}

func (s *Set) block(address string, usedAt diag.Pos) (encryption.Block, error) {
	block, ok := s.config.Blocks[address]
	if !ok {
		return block, diag.Errorf(usedAt, "%s is not declared", address).Mend("Add its block, here or in TF_ENCRYPTION.")
	}
	return block, nil
}

func (s *Set) method(address string, usedAt diag.Pos) (m method, err error) {
	block, err := s.block(address, usedAt)
	if err != nil {
		return m, err
	}
	arguments, provider := &Arguments{block: block}, ""
	switch block.Kind {
	case encryption.Unencrypted:
		return m, arguments.finish()
	case encryption.AESGCM:
		Take(arguments, encryption.KeysArgument, &provider)
		Take(arguments, "aad", &m.aad)
		arguments.Require(provider != "", "keys must name a key provider")
	default:
		return m, diag.Errorf(block.Pos, "Corbel has no %q method", block.Kind).Mend("It has aes_gcm and unencrypted.")
	}
	if err := arguments.finish(); err != nil {
		return m, err
	}
	m.key, err = s.key(provider, block.Pos)
	return m, err
}

func (s *Set) key(address string, usedAt diag.Pos) (*key, error) {
	if known := s.keys[address]; known != nil {
		return known, nil
	}
	block, err := s.block(address, usedAt)
	if err != nil {
		return nil, err
	}
	k, err := newKey(block)
	if err == nil {
		s.keys[address] = k
	}
	return k, err
}
