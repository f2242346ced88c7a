package journal

import (
	"crypto/sha256"
	"crypto/subtle"
	"encoding/hex"
	"strconv"

	"github.com/corbel-iac/corbel/runtime/internal/state"
)

// BuildsOn reports whether s is the state that the journal was started on.
func (j *Journal) BuildsOn(s *state.State) bool {
	return s.Serial == j.Serial && (s.Lineage == j.Lineage || s.Lineage == "") && digest(s) == j.digest
}

// Fold turns the state that the journal builds on into the next one.
func (j *Journal) Fold(s *state.State) {
	s.Lineage, s.Serial, s.Journal = j.Lineage, j.Serial+1, j.ID
	s.Apply(j.Changes...)
	for _, create := range j.made {
		s.Settle(create)
	}
	s.Interrupt(j.InFlight...)
}

// digest covers only what survives another tool's saving of an unchanged
// state, so that its backup can be put back under a pending journal.
func digest(s *state.State) string {
	var total [sha256.Size]byte
	var text []byte
	for addr, object := range s.Objects {
		key := addr.Instance.Key
		text = append(text[:0], addr.Instance.Resource.String()...)
		text = strconv.AppendInt(append(text, 0, byte(key.Kind)), int64(key.Index), 10)
		text = append(append(append(text, key.Text...), 0), addr.Deposed...)
		sum := sha256.Sum256(append(append(text, 0), object.Attributes...))
		subtle.XORBytes(total[:], total[:], sum[:])
	}
	return hex.EncodeToString(total[:])
}
