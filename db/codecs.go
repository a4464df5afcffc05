package db

import (
	"errors"
	"slices"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5/pgtype"
)

// registerTypes makes times scan as UTC and UUIDs travel as their 16 bytes.
func registerTypes(m *pgtype.Map) {
	register := func(name string, oid, arrayOID uint32, codec pgtype.Codec) {
		element := &pgtype.Type{Name: name, OID: oid, Codec: codec}
		m.RegisterType(element)
		m.RegisterType(&pgtype.Type{Name: "_" + name, OID: arrayOID, Codec: &pgtype.ArrayCodec{ElementType: element}})
	}
	register("timestamptz", pgtype.TimestamptzOID, pgtype.TimestamptzArrayOID, &pgtype.TimestamptzCodec{ScanLocation: time.UTC})
	register("uuid", pgtype.UUIDOID, pgtype.UUIDArrayOID, uuidCodec{})
	m.TryWrapEncodePlanFuncs = append([]pgtype.TryWrapEncodePlanFunc{wrapFlat[uuid.UUID], wrapFlat[[]byte]}, m.TryWrapEncodePlanFuncs...)
}

// wrapFlat spares a slice the reflection that pgx uses for elements that it has no shortcut for.
func wrapFlat[T any](value any) (pgtype.WrappedEncodePlanNextSetter, any, bool) {
	slice, ok := value.([]T)
	return &flatPlan[T]{}, pgtype.FlatArray[T](slice), ok
}

type flatPlan[T any] struct{ next pgtype.EncodePlan }

func (p *flatPlan[T]) SetNext(next pgtype.EncodePlan) { p.next = next }

func (p *flatPlan[T]) Encode(value any, buf []byte) ([]byte, error) {
	// A batch's events come to many kilobytes, which would otherwise be copied each time that the buffer grew.
	if bodies, ok := value.([][]byte); ok {
		size := 32
		for _, body := range bodies {
			size += 4 + len(body)
		}
		buf = slices.Grow(buf, size)
	}
	return p.next.Encode(pgtype.FlatArray[T](value.([]T)), buf)
}

// uuidCodec spares uuid.UUID the trip through a string that its sql.Scanner
// and driver.Valuer methods would cost. pgx unwraps pointers and slices to it.
type uuidCodec struct{ pgtype.UUIDCodec }

func (c uuidCodec) PlanEncode(m *pgtype.Map, oid uint32, format int16, value any) pgtype.EncodePlan {
	if _, ok := value.(uuid.UUID); ok && format == pgtype.BinaryFormatCode {
		return uuidPlan{}
	}
	return c.UUIDCodec.PlanEncode(m, oid, format, value)
}

func (c uuidCodec) PlanScan(m *pgtype.Map, oid uint32, format int16, target any) pgtype.ScanPlan {
	if _, ok := target.(*uuid.UUID); ok && format == pgtype.BinaryFormatCode {
		return uuidPlan{}
	}
	return c.UUIDCodec.PlanScan(m, oid, format, target)
}

type uuidPlan struct{}

func (uuidPlan) Encode(value any, buf []byte) ([]byte, error) {
	id := value.(uuid.UUID)
	return append(buf, id[:]...), nil
}

func (uuidPlan) Scan(src []byte, target any) error {
	if src == nil {
		return errors.New("cannot scan NULL into uuid.UUID")
	}
	return target.(*uuid.UUID).UnmarshalBinary(src)
}
