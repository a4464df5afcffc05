package identity

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"image/png"
	"strings"
	"time"

	"github.com/pquerna/otp/hotp"
	"github.com/pquerna/otp/totp"

	"interlock/db"
	"interlock/server/audit"
	"interlock/server/fault"
	"interlock/server/keyring"
	"interlock/server/names"
	"interlock/server/sequencer"
)

const totpPeriod = 30 // seconds

// Enrolment is a new second factor, at the one moment when its secret is known.
type Enrolment struct {
	Secret, URI string
	Image       string // the URI as a QR code, in a data URL
}

// BeginTOTP makes the caller a secret, which counts once ConfirmTOTP has seen a code from it.
func BeginTOTP(ctx context.Context, q *db.Queries, ring *keyring.Ring, by Principal, password string) (Enrolment, error) {
	person, err := confirmPassword(ctx, q, by, "password", password)
	if err != nil {
		return Enrolment{}, err
	}
	if person.TotpStep != nil {
		return Enrolment{}, fault.New(fault.InvalidState, "you already have a second factor; turn it off first")
	}
	key, err := totp.Generate(totp.GenerateOpts{Issuer: "Interlock", AccountName: person.Email})
	if err != nil {
		return Enrolment{}, fmt.Errorf("make a secret: %w", err)
	}
	var picture bytes.Buffer
	code, err := key.Image(220, 220)
	if err == nil {
		err = png.Encode(&picture, code)
	}
	if err != nil {
		return Enrolment{}, fmt.Errorf("draw the QR code: %w", err)
	}
	return Enrolment{Secret: key.Secret(), URI: key.URL(), Image: "data:image/png;base64," + base64.StdEncoding.EncodeToString(picture.Bytes())},
		q.PersonSetTOTP(ctx, ring.Seal([]byte(key.Secret()), person.ID[:]), person.ID)
}

// ConfirmTOTP turns the caller's second factor on, and reports whether it was waiting to be.
func ConfirmTOTP(ctx context.Context, d sequencer.Database, ring *keyring.Ring, by Principal, code string) (confirmed bool, _ error) {
	person, err := names.Person(ctx, db.New(d), by.TenantID, by.ID.String())
	if err != nil || person.TotpSecret == nil || person.TotpStep != nil {
		return false, err
	}
	_, err = changePerson(ctx, d, by, by.ID.String(), func(q *db.Queries, _ db.Person) (audit.Entry, error) {
		return by.Did(TOTPEnabled, describePerson(person)), useCode(ctx, q, ring, person, code)
	})
	return err == nil, err
}

// DisableTOTP removes the caller's own second factor.
func DisableTOTP(ctx context.Context, d sequencer.Database, by Principal, password string) error {
	person, err := confirmPassword(ctx, db.New(d), by, "password", password)
	if err == nil {
		_, err = changePerson(ctx, d, by, person.Email, func(q *db.Queries, p db.Person) (audit.Entry, error) { return dropTOTP(ctx, q, by, p) })
	}
	return err
}

// RemoveTOTP removes the second factor of another person, who has lost it.
func RemoveTOTP(ctx context.Context, d sequencer.Database, by Principal, ref string) (db.Person, error) {
	person, err := changePerson(ctx, d, by, ref, func(q *db.Queries, p db.Person) (audit.Entry, error) {
		if p.ID == by.ID {
			return audit.Entry{}, errOwnPassword
		}
		return dropTOTP(ctx, q, by, p)
	})
	person.TotpStep = nil
	return person, err
}

func dropTOTP(ctx context.Context, q *db.Queries, by Principal, p db.Person) (entry audit.Entry, _ error) {
	if p.TotpStep != nil {
		entry = by.Did(TOTPRemoved, describePerson(p))
	}
	return entry, q.PersonSetTOTP(ctx, nil, p.ID)
}

// proveCode is throttled for the person alone, from any client: only someone with their password gets this far.
func proveCode(ctx context.Context, q *db.Queries, ring *keyring.Ring, person db.Person, code string) error {
	if code == "" {
		return &fault.Error{Code: fault.CodeRequired, Field: "code", Detail: "enter the code from your authenticator"}
	}
	attempts := sha256.Sum256(append([]byte("code\x00"), person.ID[:]...))
	if err := countAttempt(ctx, q, attempts[:], attemptsPerClient); err != nil {
		return err
	}
	if err := useCode(ctx, q, ring, person, code); err != nil {
		return err
	}
	return q.PasswordAttemptRefund(ctx, attempts[:])
}

// useCode allows a clock to be one step out, and takes each step once.
func useCode(ctx context.Context, q *db.Queries, ring *keyring.Ring, person db.Person, code string) error {
	secret, err := ring.Open(person.TotpSecret, person.ID[:])
	if err != nil {
		return err
	}
	now := time.Now().Unix() / totpPeriod
	for step := now - 1; step <= now+1; step++ {
		if hotp.Validate(strings.ReplaceAll(code, " ", ""), uint64(step), string(secret)) {
			if used, err := q.PersonUseTOTPIfNewer(ctx, step, person.ID, person.TotpSecret); err != nil || used == 1 {
				return err
			}
		}
	}
	return fault.Invalid("code", "is wrong, or has been used; wait for the next one")
}
