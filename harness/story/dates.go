package story

import (
	"errors"
	"fmt"
	"math"
	"regexp"
	"strconv"
	"time"
)

func now(in invocation) (any, error) {
	return in.now.UTC().Format("2006-01-02T15:04:05.000-07:00"), nil
}

func (s scope) readTime(v any) (time.Time, error) {
	if v == "now" {
		return s.now, nil
	}
	if epoch, ok := v.(float64); ok {
		if epoch >= 1e12 {
			return time.UnixMilli(int64(epoch)), nil
		}
		return time.Unix(int64(epoch), 0), nil
	}
	return time.Parse(time.RFC3339, text(v))
}

var (
	directive = regexp.MustCompile(`%.?`)
	layouts   = map[string]string{"%Y": "2006", "%m": "01", "%d": "02", "%H": "15", "%M": "04", "%S": "05"}
)

// date returns what it cannot read unchanged, as Tines does.
func date(in invocation) (_ any, err error) {
	t, unreadable := in.readTime(in.args[0])
	switch t = t.UTC(); {
	case unreadable != nil:
		return in.args[0], nil
	case len(in.args) == 1:
		return t.Format("2006-01-02T15:04:05.000Z"), nil
	case len(in.args) == 3 && in.args[2] != "UTC":
		return nil, fmt.Errorf("%w: a zone other than UTC", errUnconfirmed)
	}
	formatted := directive.ReplaceAllStringFunc(text(in.args[1]), func(d string) string {
		if d == "%s" {
			return strconv.FormatInt(t.Unix(), 10)
		}
		if layouts[d] == "" {
			err = fmt.Errorf("%w: the directive %s", errUnconfirmed, d)
		}
		return t.Format(layouts[d])
	})
	return formatted, err
}

// dateDiff has totals, and under units a breakdown whose seconds wrap at 60.
func dateDiff(in invocation) (any, error) {
	start, errStart := in.readTime(in.args[0])
	end, errEnd := in.readTime(in.args[1])
	if err := errors.Join(errStart, errEnd); err != nil {
		return nil, err
	}
	span := end.Sub(start)
	if in.keyword != false {
		span = span.Abs()
	}
	const day = 24 * time.Hour
	whole := func(d, unit time.Duration) float64 { return float64(d / unit) }
	rounded := func(unit time.Duration) float64 { return math.Round(100*float64(span)/float64(unit)) / 100 }
	return Object{
		"seconds": whole(span, time.Second), "minutes": whole(span, time.Minute), "hours": rounded(time.Hour), "days": rounded(day), "weeks": rounded(7 * day),
		"units": Object{"seconds": whole(span%time.Minute, time.Second), "minutes": whole(span%time.Hour, time.Minute), "hours": whole(span%day, time.Hour)},
	}, nil
}
