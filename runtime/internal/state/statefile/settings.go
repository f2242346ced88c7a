package statefile

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"

	"github.com/go-faster/jx"

	"github.com/corbel-iac/corbel/runtime/internal/state"
)

// In a state file, each instance names its provider's settings, and one table holds them. A journal has them in place.
const (
	settingsKey = "corbel_settings"
	replaceKey  = "corbel_replace"
)

func (e *Encoder) settings(settings state.Settings) {
	switch {
	case settings == "":
	case e.settingsNames == nil:
		e.raw(settingsKey, json.RawMessage(settings), instanceDepth)
	default:
		if e.settingsNames[settings] == "" {
			sum := sha256.Sum256([]byte(settings))
			e.settingsNames[settings] = hex.EncodeToString(sum[:8])
		}
		e.Text(settingsKey, e.settingsNames[settings])
	}
}

// settingsTable follows the resources, which tell what it must hold.
func (e *Encoder) settingsTable() {
	table := map[string]json.RawMessage{}
	for settings, name := range e.settingsNames {
		table[name] = json.RawMessage(settings)
	}
	if len(table) > 0 {
		e.JSON.FieldStart(settingsKey)
		e.JSON.ObjStart()
		e.extra(table, topDepth+1)
		e.JSON.ObjEnd()
	}
}

// settings returns an instance's settings, or else their name, which resolveSettings replaces.
func (d *Decoder) settings() state.Settings {
	if d.json.Next() == jx.String {
		return state.Settings(d.word())
	}
	return state.Settings(d.rawObject())
}

func (d *Decoder) settingsTable() {
	for name := range d.Members() {
		d.namedSettings[state.Settings(name)] = state.Settings(d.rawObject())
	}
}

// resolveSettings leaves an object without settings if the table lacks them, as after a merge by hand.
func (d *Decoder) resolveSettings(s *state.State) {
	for _, object := range s.Objects {
		object.Settings = d.namedSettings[object.Settings]
	}
}
