package signin

import (
	"cmp"
	"crypto/hmac"
	"encoding/hex"
	"fmt"
	"net/http"

	"github.com/jackc/pgx/v5"

	"interlock/db"
	"interlock/server/fault"
	"interlock/server/identity"
	"interlock/server/keyring"
	"interlock/server/tenants"
)

// SetupLink makes whoever opens it the first administrator. Every replica gives
// the same one, and it works only while there is no tenant.
func SetupLink(ring *keyring.Ring, publicURL string) string {
	return publicURL + "/setup#" + setupSecret(ring)
}

func setupSecret(ring *keyring.Ring) string { return hex.EncodeToString(ring.Tag("setup")[:20]) }

// options tells the sign-in page what to offer.
func (s *Sessions) options(r *http.Request) (any, error) {
	q := db.New(s.pool)
	empty, err := q.InstallationIsEmpty(r.Context())
	if err != nil {
		return nil, fmt.Errorf("look for a tenant: %w", err)
	}
	providers, err := q.SSOList(r.Context(), "")
	return map[string]bool{"needsSetup": empty, "sso": len(providers) > 0, "ssoNeedsTenant": len(providers) > 1}, err
}

func (s *Sessions) setup(r *http.Request) (any, error) {
	given, err := read[struct {
		Secret   string `json:"secret"`
		Tenant   string `json:"tenant"`
		Email    string `json:"email"`
		Password string `json:"password"`
	}](r)
	switch {
	case err != nil:
		return nil, err
	case !hmac.Equal([]byte(given.Secret), []byte(setupSecret(s.ring))):
		return nil, fault.New(fault.Forbidden, "this is not the setup link; open the one that the gateway printed when it started")
	case given.Password == "":
		return nil, fault.Invalid("password", "is required")
	}
	ctx := r.Context()
	return nil, pgx.BeginFunc(ctx, s.pool, func(tx pgx.Tx) error {
		if err := db.New(tx).InstallationLock(ctx); err != nil {
			return err
		}
		if empty, err := db.New(tx).InstallationIsEmpty(ctx); err != nil || !empty {
			return cmp.Or(err, error(fault.New(fault.InvalidState, "this gateway has been set up already; sign in")))
		}
		_, err := tenants.Found(ctx, tx, given.Tenant, identity.NewPerson{Email: given.Email, Password: given.Password})
		return err
	})
}

// useLink says whom a link is for and, given a password, sets it.
func (s *Sessions) useLink(r *http.Request) (any, error) {
	given, err := read[struct {
		Secret   string  `json:"secret"`
		Password *string `json:"password"`
	}](r)
	var person db.Person
	switch {
	case err != nil:
	case given.Password == nil:
		person, err = identity.FindLink(r.Context(), db.New(s.pool), given.Secret)
	default:
		person, err = identity.UseLink(r.Context(), s.pool, given.Secret, *given.Password)
	}
	return map[string]string{"email": person.Email}, err
}
