package identity

import (
	"context"
	"time"
	"unicode/utf8"

	"github.com/alexedwards/argon2id"

	"interlock/db"
	"interlock/server/audit"
	"interlock/server/fault"
	"interlock/server/sequencer"
	"interlock/server/wire"
)

const (
	minPassword = 12
	maxPassword = 256
	// hashPatience is how long a caller queues for its turn to hash.
	hashPatience = 10 * time.Second
)

var (
	hashCost = &argon2id.Params{Memory: 19 << 10, Iterations: 2, Parallelism: 1, SaltLength: 16, KeyLength: 32}
	// hashing bounds the memory and processor time that a flood of sign-ins can take from admission.
	hashing = make(chan struct{}, 2)
)

// errOwnPassword keeps a token from turning itself into its holder's sign-in.
var errOwnPassword = fault.New(fault.Forbidden, "change your own password or second factor by giving your current password")

// ChangePassword sets the caller's own password, and ends all their sign-ins.
func ChangePassword(ctx context.Context, d sequencer.Database, by Principal, current, next string) error {
	hash, err := hashPassword(ctx, "new", next)
	if err != nil {
		return err
	}
	proven, err := confirmPassword(ctx, db.New(d), by, "current", current)
	if err != nil {
		return err
	}
	_, err = changePerson(ctx, d, by, by.ID.String(), func(q *db.Queries, p db.Person) (audit.Entry, error) {
		if p.SessionEpoch != proven.SessionEpoch {
			return audit.Entry{}, fault.New(fault.InvalidCredentials, "your sign-in has ended: sign in again")
		}
		return by.Did(PasswordChanged, describePerson(p)), q.PersonSetPassword(ctx, hash, p.TenantID, p.ID)
	})
	return err
}

// confirmPassword asks a signed-in person for their password again, in case someone else is at their screen.
func confirmPassword(ctx context.Context, q *db.Queries, by Principal, field, password string) (db.Person, error) {
	person, err := provePassword(ctx, q, by.Name, password, "signed in")
	if fault.Is(err, fault.InvalidCredentials) {
		return person, fault.Invalid(field, "is not your password")
	}
	return person, err
}

// ResetPassword sets another person's password, and ends all their sign-ins.
func ResetPassword(ctx context.Context, d sequencer.Database, by Principal, ref, password string) (db.Person, error) {
	hash, err := hashPassword(ctx, "password", password)
	if err != nil {
		return db.Person{}, err
	}
	return changePerson(ctx, d, by, ref, func(q *db.Queries, p db.Person) (audit.Entry, error) {
		if p.ID == by.ID {
			return audit.Entry{}, errOwnPassword
		}
		return by.Did(PasswordReset, describePerson(p)), q.PersonSetPassword(ctx, hash, p.TenantID, p.ID)
	})
}

func hashPassword(ctx context.Context, field, password string) (*string, error) {
	if err := wire.Line(field, password, maxPassword); err != nil {
		return nil, err
	}
	if utf8.RuneCountInString(password) < minPassword {
		return nil, fault.Invalid(field, "must be at least %d characters", minPassword)
	}
	hash, err := inTurn(ctx, func() (string, error) { return argon2id.CreateHash(password, hashCost) })
	return &hash, err
}

// passwordMatches takes as long when there is no hash as when there is one.
func passwordMatches(ctx context.Context, password string, hash *string) (bool, error) {
	return inTurn(ctx, func() (bool, error) {
		if hash == nil {
			_, err := argon2id.CreateHash(password, hashCost)
			return false, err
		}
		return argon2id.ComparePasswordAndHash(password, *hash)
	})
}

func inTurn[T any](ctx context.Context, hash func() (T, error)) (none T, err error) {
	select {
	case hashing <- struct{}{}:
		defer func() { <-hashing }()
		return hash()
	case <-time.After(hashPatience):
		return none, &fault.Error{Code: fault.Busy, Detail: "too many sign-ins at once: try again shortly", RetryAfter: time.Second}
	case <-ctx.Done():
		return none, ctx.Err()
	}
}
