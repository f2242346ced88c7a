package plugin

import (
	"encoding/json"
	"errors"
	"fmt"

	"github.com/corbel-iac/corbel/internal/provider/plugin/wire"
	"github.com/zclconf/go-cty/cty"
	ctyjson "github.com/zclconf/go-cty/cty/json"
	"github.com/zclconf/go-cty/cty/msgpack"
)

// encodedNull is sent in place of an absent value, which crashes SDKv2.
var encodedNull = &wire.Value{Msgpack: []byte{0xc0}}

func isNull(value cty.Value) bool { return value.Type() == cty.NilType || value.IsNull() }

func encodeValue(value cty.Value, ty cty.Type) (*wire.Value, error) {
	if isNull(value) {
		return encodedNull, nil
	}
	packed, err := msgpack.Marshal(value, ty)
	return &wire.Value{Msgpack: packed}, withPath(err)
}

func decodeValue(encoded *wire.Value, ty cty.Type) (value cty.Value, err error) {
	// cty panics on values that it cannot hold, such as NaN or a list of mixed types.
	defer func() {
		if problem := recover(); problem != nil {
			err = fmt.Errorf("%v", problem)
		}
		if err != nil {
			value, err = cty.NullVal(ty), withPath(err)
		}
	}()
	switch {
	case len(encoded.GetMsgpack()) > 0:
		return msgpack.Unmarshal(encoded.Msgpack, ty)
	case len(encoded.GetJson()) > 0:
		return ctyjson.Unmarshal(encoded.Json, ty)
	default:
		return cty.NullVal(ty), nil
	}
}

// withPath names the top-level attribute that an error is about.
func withPath(err error) error {
	if located, ok := errors.AsType[cty.PathError](err); ok && len(located.Path) > 0 {
		if step, ok := located.Path[0].(cty.GetAttrStep); ok {
			return fmt.Errorf("in %s: %w", step.Name, err)
		}
	}
	return err
}

func decodePath(encoded *wire.Path) cty.Path {
	path := make(cty.Path, 0, len(encoded.Steps))
	for _, step := range encoded.Steps {
		switch {
		case step.Name != nil:
			path = append(path, cty.GetAttrStep{Name: *step.Name})
		case step.Key != nil:
			path = append(path, cty.IndexStep{Key: cty.StringVal(*step.Key)})
		case step.Index != nil:
			path = append(path, cty.IndexStep{Key: cty.NumberIntVal(*step.Index)})
		}
	}
	return path
}

// withoutUnknownKeys drops the members of stored JSON that the type lacks.
// Whatever does not have the expected shape is left for the provider to judge.
func withoutUnknownKeys(stored json.RawMessage, ty cty.Type) json.RawMessage {
	var pruned any
	switch {
	case ty.IsObjectType() || ty.IsMapType():
		var members map[string]json.RawMessage
		if json.Unmarshal(stored, &members) != nil {
			return stored
		}
		for name, member := range members {
			switch {
			case ty.IsMapType():
				members[name] = withoutUnknownKeys(member, ty.ElementType())
			case ty.HasAttribute(name):
				members[name] = withoutUnknownKeys(member, ty.AttributeType(name))
			default:
				delete(members, name)
			}
		}
		pruned = members
	case ty.IsCollectionType():
		var elements []json.RawMessage
		if json.Unmarshal(stored, &elements) != nil {
			return stored
		}
		for i, element := range elements {
			elements[i] = withoutUnknownKeys(element, ty.ElementType())
		}
		pruned = elements
	default:
		return stored
	}
	// Pieces of valid JSON always marshal.
	text, _ := json.Marshal(pruned)
	return text
}
