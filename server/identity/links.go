package identity

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"

	"interlock/db"
	"interlock/server/audit"
	"interlock/server/fault"
	"interlock/server/names"
	"interlock/server/sequencer"
)

const linkLifetime = 7 * 24 * time.Hour

// Link lets one person set their password, once: an invitation, or a reset.
type Link struct {
	secret    string
	ExpiresAt time.Time
}

// URL keeps the secret in the fragment, which a browser sends to no server or proxy.
func (l Link) URL(origin string) string {
	return strings.TrimSuffix(origin, "/") + "/welcome#" + l.secret
}

// IssueLink makes a link for another person, in place of any earlier one.
func IssueLink(ctx context.Context, d sequencer.Database, by Principal, ref string) (Link, error) {
	link := Link{secret: rand.Text(), ExpiresAt: time.Now().Add(linkLifetime)}
	digest := Digest(link.secret)
	_, err := changePerson(ctx, d, by, ref, func(q *db.Queries, p db.Person) (audit.Entry, error) {
		if p.ID == by.ID {
			return audit.Entry{}, errOwnPassword
		}
		return by.Did(LinkIssued, describePerson(p)), q.PersonSetLink(ctx, digest[:], &link.ExpiresAt, p.ID)
	})
	return link, err
}

// FindLink returns whom a link is for.
func FindLink(ctx context.Context, q *db.Queries, secret string) (db.Person, error) {
	digest := Digest(secret)
	person, err := q.PersonGetByLink(ctx, digest[:])
	if errors.Is(err, pgx.ErrNoRows) {
		return person, fault.New(fault.NotFound, "this link has been used or has expired; ask an administrator for another")
	}
	return person, err
}

// UseLink sets a password and ends the person's sign-ins. Their second factor stays.
func UseLink(ctx context.Context, d sequencer.Database, secret, password string) (db.Person, error) {
	person, err := FindLink(ctx, db.New(d), secret)
	if err != nil {
		return person, err
	}
	hash, err := hashPassword(ctx, "password", password)
	if err != nil {
		return person, err
	}
	by := signedIn(person)
	return changePerson(ctx, d, by, person.ID.String(), func(q *db.Queries, p db.Person) (audit.Entry, error) {
		if _, err := FindLink(ctx, q, secret); err != nil { // Someone else may have been quicker.
			return audit.Entry{}, err
		}
		return by.Did(PasswordChanged, describePerson(p)), q.PersonSetPassword(ctx, hash, p.TenantID, p.ID)
	})
}

// Recover is for whoever holds the database: it removes a person's second factor and makes them a link.
func Recover(ctx context.Context, d sequencer.Database, email string) (Link, error) {
	person, err := db.New(d).PersonGetByEmail(ctx, normalEmail(email))
	if errors.Is(err, pgx.ErrNoRows) {
		return Link{}, names.Missing("person", email)
	}
	if err != nil {
		return Link{}, fmt.Errorf("find the person: %w", err)
	}
	if _, err := RemoveTOTP(ctx, d, System(person.TenantID), person.Email); err != nil {
		return Link{}, err
	}
	return IssueLink(ctx, d, System(person.TenantID), person.Email)
}
