package identity

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"fmt"
	"strings"

	"github.com/jackc/pgx/v5"

	"interlock/db"
	"interlock/server/audit"
)

// TokenKind says who holds a token, and so what it is good for.
type TokenKind string

// The kinds of token.
const (
	AgentToken    TokenKind = "agent"
	SourceToken   TokenKind = "source"
	PersonalToken TokenKind = "personal" // acts as its person, but never approves
	CIToken       TokenKind = "ci"       // acts as its person, on bundles only
)

// tokenPrefix lets a secret scanner recognise a token. Its kind comes next.
const tokenPrefix = "ilk_"

func (k TokenKind) newSecret() string { return tokenPrefix + string(k) + "_" + rand.Text() }

func (k TokenKind) holder() audit.ActorKind {
	switch k {
	case AgentToken:
		return audit.ByAgent
	case SourceToken:
		return audit.BySource
	default:
		return audit.ByPerson
	}
}

// Digest returns all that is stored of a token. A fast hash is enough, since
// a token is too random to guess.
func Digest(token string) [sha256.Size]byte { return sha256.Sum256([]byte(token)) }

// Authenticate returns who holds a token. It is an INVALID_CREDENTIALS if the
// token is unknown, expired or revoked, or its holder disabled, revoked or removed.
func Authenticate(ctx context.Context, q *db.Queries, token string) (Principal, error) {
	if !strings.HasPrefix(token, tokenPrefix) {
		return Principal{}, errInvalidCredentials()
	}
	digest := Digest(token)
	row, err := q.TokenAuthenticate(ctx, digest[:])
	if errors.Is(err, pgx.ErrNoRows) {
		return Principal{}, errInvalidCredentials()
	}
	if err != nil {
		return Principal{}, fmt.Errorf("check a token: %w", err)
	}
	kind := TokenKind(row.Kind)
	return Principal{
		TenantID: row.TenantID, Kind: kind.holder(), ID: row.PrincipalID, Name: row.Name, Roles: RolesOf(row.Roles),
		Credential: Credential{ID: row.ID, Kind: kind, ExpiresAt: row.ExpiresAt},
	}, nil
}
