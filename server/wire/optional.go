package wire

import (
	"errors"
	"reflect"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"interlock/server/fault"
)

// Optional is a field that may be absent, null or "", which is what a Tines
// formula yields for a missing value of any type.
type Optional[T any] struct {
	Value *T
}

// UnmarshalJSONFrom leaves Value nil for null and "".
func (o *Optional[T]) UnmarshalJSONFrom(dec *jsontext.Decoder) error {
	if dec.PeekKind() != '"' {
		return json.UnmarshalDecode(dec, &o.Value)
	}
	text, err := dec.ReadValue()
	if err != nil || string(text) == `""` {
		return err
	}
	if json.Unmarshal(text, &o.Value) != nil {
		return fault.Invalid(fieldAt(dec.StackPointer()), "must be %s", describe(reflect.TypeFor[T]()))
	}
	return nil
}

// OrZero returns the value, or its type's zero if there is none.
func (o Optional[T]) OrZero() (v T) {
	if o.Value != nil {
		v = *o.Value
	}
	return v
}

// Blankable reads every T as an Optional, for a struct whose fields cannot be one.
func Blankable[T any]() *json.Unmarshalers {
	return json.UnmarshalFromFunc(func(dec *jsontext.Decoder, v *T) error {
		if dec.PeekKind() != '"' {
			return errors.ErrUnsupported // It is decoded as usual.
		}
		var o Optional[T]
		err := o.UnmarshalJSONFrom(dec)
		*v = o.OrZero()
		return err
	})
}
