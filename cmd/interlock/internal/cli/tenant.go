package cli

import (
	"context"
	"crypto/rand"

	"github.com/go-json-experiment/json"
	"github.com/jackc/pgx/v5"

	"interlock/cmd/interlock/internal/gateway"
	"interlock/server/identity"
	"interlock/server/tenants"
)

type tenantCommand struct {
	Create  tenantCreateCommand  `cmd:"" help:"Create a tenant and its first administrator, directly in the database."`
	Recover tenantRecoverCommand `cmd:"" help:"Let a person who is locked out back in, directly in the database."`
}

type tenantCreateCommand struct {
	storeFlags
	Name  string `arg:"" help:"The tenant's name."`
	Admin string `required:"" env:"-" placeholder:"EMAIL" help:"The first administrator's mail address."`
	JSON  bool   `help:"Print JSON."`
}

func (c *tenantCreateCommand) Run(ctx context.Context, term *Terminal) error {
	made := map[string]string{"password": rand.Text()}
	err := c.with(ctx, func(store *gateway.Store) error {
		return pgx.BeginFunc(ctx, store.DB, func(tx pgx.Tx) error {
			admin, err := tenants.Found(ctx, tx, c.Name, identity.NewPerson{Email: c.Admin, Password: made["password"]})
			if err != nil {
				return err
			}
			token, err := identity.IssueToken(ctx, tx, identity.System(admin.TenantID), identity.NewToken{Kind: identity.PersonalToken, Holder: admin.Email, Label: "first"})
			made["tenant_id"], made["email"], made["token"] = admin.TenantID.String(), admin.Email, token.Secret
			return err
		})
	})
	if err != nil {
		return err
	}
	if c.JSON {
		return json.MarshalWrite(term.Out, made, json.Deterministic(true))
	}
	term.Printf("Created %s. These are shown once.\n\n  Sign in   %s\n  Password  %s\n\n  export INTERLOCK_TOKEN=%s\n",
		plain(c.Name), plain(made["email"]), made["password"], made["token"])
	return nil
}

type tenantRecoverCommand struct {
	storeFlags
	Email     string `arg:"" help:"Their mail address."`
	PublicURL string `default:"http://127.0.0.1:8700" help:"Origin to use in the link."`
}

func (c *tenantRecoverCommand) Run(ctx context.Context, term *Terminal) error {
	return c.with(ctx, func(store *gateway.Store) error {
		link, err := identity.Recover(ctx, store.DB, c.Email)
		if err == nil {
			term.Printf("Their second factor is removed. With this link they can set a new password:\n\n  %s\n", link.URL(c.PublicURL))
		}
		return err
	})
}
