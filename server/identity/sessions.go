package identity

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"math"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"interlock/db"
	"interlock/server/audit"
	"interlock/server/fault"
	"interlock/server/keyring"
	"interlock/server/sequencer"
	"interlock/server/wire"
)

// Wrong passwords are counted per address and client, and more loosely per
// address alone, so that one stranger cannot lock a reviewer out.
const (
	attemptWindow      = 15 * time.Minute
	attemptsPerClient  = 10
	attemptsPerAddress = 100
)

// Session is what a sign-in must remember to be resumed.
type Session struct {
	PersonID uuid.UUID
	Epoch    int64
}

// Login is what a person signs in with.
type Login struct {
	Email    string `json:"email"`
	Password string `json:"password"`
	Code     string `json:"code"` // from their authenticator, if they have one
}

// SignIn checks a login given by the client at the network address from. Its
// answers, and its throttling, are the same for an unknown mail address as for
// a wrong password.
func SignIn(ctx context.Context, d sequencer.Database, ring *keyring.Ring, login Login, from string) (Session, error) {
	person, err := provePassword(ctx, db.New(d), normalEmail(login.Email), login.Password, from)
	if err == nil && person.TotpStep != nil {
		err = proveCode(ctx, db.New(d), ring, person, login.Code)
	}
	if err != nil {
		return Session{}, err
	}
	return StartSession(ctx, d, person, "password", from)
}

// StartSession records the sign-in of a person who has proved who they are.
func StartSession(ctx context.Context, d sequencer.Database, person db.Person, method, from string) (Session, error) {
	err := sequencer.Record(ctx, d, person.TenantID, signedIn(person).Did(PersonSignedIn, map[string]string{"from": from, "method": method}))
	return Session{PersonID: person.ID, Epoch: person.SessionEpoch}, err
}

// Resume returns the person behind a session, with the roles they hold now.
func Resume(ctx context.Context, q *db.Queries, s Session) (Principal, error) {
	person, err := q.PersonGetIfSignedIn(ctx, s.PersonID, s.Epoch)
	if errors.Is(err, pgx.ErrNoRows) {
		return Principal{}, errInvalidCredentials()
	}
	if err != nil {
		return Principal{}, fmt.Errorf("resume a sign-in: %w", err)
	}
	return signedIn(person), nil
}

// SignOutEverywhere ends all of a person's sign-ins. Their tokens go on working.
func SignOutEverywhere(ctx context.Context, d sequencer.Database, by Principal, ref string) error {
	_, err := changePerson(ctx, d, by, ref, func(q *db.Queries, p db.Person) (audit.Entry, error) {
		return by.Did(PersonSignedOut, describePerson(p)), q.PersonEndSessions(ctx, p.TenantID, p.ID)
	})
	return err
}

func signedIn(p db.Person) Principal {
	return Principal{TenantID: p.TenantID, Kind: audit.ByPerson, ID: p.ID, Name: p.Email, Roles: RolesOf(p.Roles), Cookie: true}
}

// provePassword counts an attempt before checking it and refunds it after, so
// that attempts made at once cannot slip under the limit.
func provePassword(ctx context.Context, q *db.Queries, email, password, from string) (db.Person, error) {
	if err := errors.Join(wire.Line("email", email, maxEmail), wire.Text("password", password, maxPassword)); err != nil {
		return db.Person{}, errInvalidCredentials()
	}
	client, address := sha256.Sum256([]byte(email+"\x00"+from)), sha256.Sum256([]byte(email))
	if err := q.PasswordAttemptPrune(ctx); err != nil {
		return db.Person{}, fmt.Errorf("forget old sign-in attempts: %w", err)
	}
	if err := countAttempt(ctx, q, client[:], attemptsPerClient); err != nil {
		return db.Person{}, err
	}
	if err := countAttempt(ctx, q, address[:], attemptsPerAddress); err != nil {
		return db.Person{}, err
	}
	person, err := q.PersonGetByEmail(ctx, email)
	if err != nil && !errors.Is(err, pgx.ErrNoRows) {
		return db.Person{}, fmt.Errorf("find who is signing in: %w", err)
	}
	matches, err := passwordMatches(ctx, password, person.PasswordHash)
	if err != nil {
		return db.Person{}, err
	}
	if !matches {
		return db.Person{}, errInvalidCredentials()
	}
	return person, errors.Join(q.PasswordAttemptRefund(ctx, client[:]), q.PasswordAttemptRefund(ctx, address[:]))
}

func countAttempt(ctx context.Context, q *db.Queries, digest []byte, limit int32) error {
	counted, err := q.PasswordAttemptCount(ctx, digest, attemptWindow.Seconds())
	if err != nil {
		return fmt.Errorf("count a sign-in attempt: %w", err)
	}
	if counted.Attempts <= limit {
		return nil
	}
	wait := time.Duration(math.Ceil(max(counted.SecondsLeft, 1))) * time.Second
	throttled := fault.New(fault.RateLimited, "too many wrong attempts: try again in %.0f min", math.Ceil(wait.Minutes()))
	throttled.RetryAfter = wait
	return throttled
}

func errInvalidCredentials() error { return fault.New(fault.InvalidCredentials, "Invalid credentials") }
