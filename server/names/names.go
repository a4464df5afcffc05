// Package names owns what a thing may be called, and finding it by its name or
// its id. It changes nothing.
//
// Names never change once given: rules refer to them, and a rename would
// silently turn a forbid off.
package names

import (
	"errors"
	"regexp"
	"slices"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"interlock/server/fault"
)

const (
	maxName = 64
	// MaxSet is the most names that one list, such as an agent's groups, may hold.
	MaxSet = 32
)

var pattern = regexp.MustCompile(`^[A-Za-z0-9]([A-Za-z0-9 ._-]*[A-Za-z0-9])?$`)

// Check refuses a name that could be mistaken for another, or for an id.
func Check(field, name string) error {
	switch {
	case name == "" || len(name) > maxName:
		return fault.Invalid(field, "must be 1 to %d characters", maxName)
	case !pattern.MatchString(name):
		return fault.Invalid(field, "must begin and end with a letter or digit, "+
			"with only letters, digits, spaces, dots, hyphens and underscores between")
	case uuid.Validate(name) == nil:
		return fault.Invalid(field, "must not look like an id")
	}
	return nil
}

// Set checks a list of names, and returns it sorted, without repeats and never nil.
func Set(field string, list []string) ([]string, error) {
	if len(list) > MaxSet {
		return nil, fault.Invalid(field, "must hold at most %d names", MaxSet)
	}
	for _, name := range list {
		if err := Check(field, name); err != nil {
			return nil, err
		}
	}
	set := append([]string{}, list...)
	slices.Sort(set)
	return slices.Compact(set), nil
}

// Taken explains the error of an insert that does nothing when its name is in use.
func Taken(err error, field, noun, name string) error {
	if !errors.Is(err, pgx.ErrNoRows) {
		return err
	}
	taken := fault.New(fault.AlreadyExists, "%s %q already exists", noun, name)
	taken.Field = field
	return taken
}

// NewID returns an id that sorts after those made before it.
func NewID() uuid.UUID { return uuid.Must(uuid.NewV7()) }
