package policy

import (
	"maps"
	"slices"
	"strconv"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"interlock/server/fault"
	"interlock/server/wire"
)

const maxArgumentLength = 1000

// Arguments are an action's arguments. Each value is a string, an int64 or a bool.
type Arguments map[string]any

// UnmarshalJSONFrom reads arguments, keeping integers exact and refusing every
// other kind of value. Null and "" mean none.
func (a *Arguments) UnmarshalJSONFrom(dec *jsontext.Decoder) error {
	*a = Arguments{}
	if dec.PeekKind() != '{' {
		value, err := dec.ReadValue()
		if err != nil || value.Kind() == 'n' || string(value) == `""` {
			return err
		}
		return fault.Invalid("arguments", "must be an object")
	}
	var raw map[string]jsontext.Value
	if err := json.UnmarshalDecode(dec, &raw); err != nil {
		return err
	}
	for _, name := range slices.Sorted(maps.Keys(raw)) {
		value, err := scalar("arguments."+name, raw[name])
		if err != nil {
			return err
		}
		(*a)[name] = value
	}
	return nil
}

func scalar(field string, raw jsontext.Value) (any, error) {
	switch raw.Kind() {
	case 't', 'f':
		return raw.Kind() == 't', nil
	case '"':
		text, err := jsontext.AppendUnquote(nil, raw)
		if err != nil {
			return nil, err
		}
		return string(text), wire.Text(field, string(text), maxArgumentLength)
	case '0':
		n, err := strconv.ParseInt(string(raw), 10, 64)
		if err != nil || n > wire.MaxInteger || n < -wire.MaxInteger {
			return nil, fault.Invalid(field, "must be a whole number of at most 2^53")
		}
		return n, nil
	default:
		return nil, fault.Invalid(field, "must be a string, an integer or a boolean")
	}
}
