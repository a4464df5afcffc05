package kernel

import (
	"errors"
	"slices"
	"time"

	"github.com/google/uuid"

	"interlock/server/policy"
)

// MaxSurge is the longest that a surge may last.
const MaxSurge = 24 * time.Hour

// Surge is a higher maximum for one limit, for a while.
type Surge struct {
	ConfirmedAt time.Time `json:"confirmed_at,omitzero"`
	ConfirmedBy Person    `json:"confirmed_by,omitzero"`
	ID          uuid.UUID `json:"id"`
	Limit       string    `json:"limit"`
	// LimitHash is of the limit that the two people saw. An edited limit is not raised.
	LimitHash  string    `json:"limit_hash"`
	Max        int       `json:"max"`
	ProposedBy Person    `json:"proposed_by"`
	Reason     string    `json:"reason"`
	Seconds    int       `json:"seconds"`
	SpaceID    uuid.UUID `json:"space_id"`
	UsualMax   int       `json:"usual_max"`
}

// Person is someone who asked for something, as they were named then.
type Person struct {
	ID   uuid.UUID `json:"id"`
	Name string    `json:"name"`
}

// Until returns when a confirmed surge lapses.
func (s *Surge) Until() time.Time { return after(s.ConfirmedAt, s.Seconds) }

// Check refuses a surge that may not be in force.
func (s *Surge) Check() error {
	switch {
	case s.ConfirmedBy.ID == uuid.Nil || s.ProposedBy.ID == uuid.Nil || s.ConfirmedBy.ID == s.ProposedBy.ID:
		return errors.New("a surge needs two people: one to propose it and another to confirm it")
	case s.Seconds < 1 || s.Seconds > int(MaxSurge.Seconds()):
		return errors.New("a surge lasts at most 24 hours")
	}
	return nil
}

// Raise puts a surge in force, until it lapses or is lowered.
func (k *Kernel) Raise(s Surge) error {
	err := s.Check()
	if err == nil {
		k.surges = append(k.surges, &s)
	}
	return err
}

// Lower ends the surges that ended picks.
func (k *Kernel) Lower(ended func(*Surge) bool) { k.surges = slices.DeleteFunc(k.surges, ended) }

// surge returns the highest in force on a limit, as it binds a space. Spaces
// may each declare the same shared limit, and raising only one copy would do nothing.
func (k *Kernel) surge(now time.Time, limit *policy.Limit, space uuid.UUID) (highest *Surge) {
	for _, s := range k.surges {
		covers := s.LimitHash == limit.Hash && (limit.Shared() || s.SpaceID == space)
		if covers && now.Before(s.Until()) && (highest == nil || s.Max > highest.Max) {
			highest = s
		}
	}
	return highest
}

// Ceiling is a limit, with the surge that raises it now, if one does.
type Ceiling struct {
	Limit *policy.Limit
	Surge *Surge
}

func (k *Kernel) ceiling(now time.Time, limit *policy.Limit, space uuid.UUID) Ceiling {
	return Ceiling{Limit: limit, Surge: k.surge(now, limit, space)}
}

// Max returns the maximum in force.
func (c Ceiling) Max() int {
	if c.Surge == nil {
		return c.Limit.Max
	}
	return max(c.Limit.Max, c.Surge.Max)
}
