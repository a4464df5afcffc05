package auditlog

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"time"

	"github.com/google/uuid"

	"interlock/server/fault"
)

// Bound is one end of a range: an event's number or a time. The zero Bound is open.
type Bound struct {
	Seq  int64
	Time *time.Time
}

// UnmarshalText reads a number, an RFC 3339 time, or a date, which means its start in UTC.
func (b *Bound) UnmarshalText(text []byte) error {
	if seq, err := strconv.ParseInt(string(text), 10, 64); err == nil && seq > 0 {
		*b = Bound{Seq: seq}
		return nil
	}
	for _, layout := range []string{time.RFC3339, time.DateOnly} {
		if t, err := time.Parse(layout, string(text)); err == nil {
			*b = Bound{Time: &t}
			return nil
		}
	}
	return errors.New("must be an event's number, from 1, or a time such as 2027-01-02 or 2027-01-02T03:04:05Z")
}

func (b Bound) String() string {
	switch {
	case b.Time != nil:
		return b.Time.Format(time.RFC3339Nano)
	case b.Seq > 0:
		return strconv.FormatInt(b.Seq, 10)
	}
	return ""
}

// Range is a run of events. It includes From. It includes To if that is a number, and stops before it if it is a time.
type Range struct{ From, To Bound }

// resolve returns the first and last events of a range, in a log of this size.
// If it holds none, last is first less one.
func (l *Log) resolve(ctx context.Context, tenant uuid.UUID, r Range, size int64) (first, last int64, err error) {
	if r.To.Seq > 0 && r.To.Seq < r.From.Seq || r.From.Time != nil && r.To.Time != nil && r.To.Time.Before(*r.From.Time) {
		return 0, 0, fault.New(fault.InvalidRequest, "the range ends at %s, before it starts at %s", r.To, r.From)
	}
	if r.From.Seq > size+1 {
		return 0, 0, fault.Invalid("from", "the log has only %d events", size)
	}
	first, last = max(r.From.Seq, 1), size
	if r.To.Seq > 0 {
		last = min(r.To.Seq, size)
	}
	if r.From.Time != nil {
		if first, err = l.firstAt(ctx, tenant, *r.From.Time, size); err != nil {
			return 0, 0, err
		}
	}
	if r.To.Time != nil {
		if last, err = l.firstAt(ctx, tenant, *r.To.Time, size); err != nil {
			return 0, 0, err
		}
		last--
	}
	return first, max(last, first-1), nil
}

// firstAt returns the first event at or after t, or size plus one. Time never
// goes back in a log, so a binary search saves the request path an index.
func (l *Log) firstAt(ctx context.Context, tenant uuid.UUID, t time.Time, size int64) (int64, error) {
	low, high := int64(1), size+1
	for low < high {
		middle := low + (high-low)/2
		at, err := l.timeOf(ctx, tenant, middle)
		if err != nil {
			return 0, err
		}
		if at.Before(t) {
			low = middle + 1
		} else {
			high = middle
		}
	}
	return low, nil
}

func (l *Log) timeOf(ctx context.Context, tenant uuid.UUID, seq int64) (time.Time, error) {
	at, err := l.reads.AuditEventTime(ctx, tenant, seq)
	if err != nil {
		return at, fmt.Errorf("read event %d: %w", seq, err)
	}
	return at, nil
}
