package accounts

import "interlock/server/fault"

const maxSends = 100_000

// Rate is the most commands that an account sends in any minute and in any hour. Zero is no bound.
type Rate struct {
	PerMinute, PerHour int32
}

// with lays the bounds that a caller gave over a rate.
func (r Rate) with(perMinute, perHour *int) (_ Rate, err error) {
	if r.PerMinute, err = bound("sendsPerMinute", perMinute, r.PerMinute); err == nil {
		r.PerHour, err = bound("sendsPerHour", perHour, r.PerHour)
	}
	return r, err
}

func bound(field string, given *int, otherwise int32) (int32, error) {
	switch {
	case given == nil:
		return otherwise, nil
	case *given < 0 || *given > maxSends:
		return 0, fault.Invalid(field, "must be from 1 to %d, or 0 for no bound", maxSends)
	default:
		return int32(*given), nil
	}
}
