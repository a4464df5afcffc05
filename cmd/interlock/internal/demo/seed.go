package demo

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"

	"interlock/db"
	"interlock/server/accounts"
	"interlock/server/facts"
	"interlock/server/identity"
	"interlock/server/policy"
	"interlock/server/tenants"
)

const (
	tenantName   = "demo"
	endpoints    = "endpoints"
	identities   = "identities"
	signalSource = "MDE lab"

	endpointProvider = "mock_crowdstrike"
)

// seeder is one transaction, so that a seed which fails part-way leaves nothing.
type seeder struct {
	*demo
	tx pgx.Tx
	by identity.Principal
}

type seedStep struct {
	needed bool
	run    func(context.Context) error
}

// seed makes the tenant, or applies what has changed since the last run.
func (d *demo) seed(ctx context.Context, providerMoved bool) (fresh bool, err error) {
	tenant, err := db.New(d.DB).TenantFind(ctx, tenantName)
	if fresh = errors.Is(err, pgx.ErrNoRows); err != nil && !fresh {
		return false, err
	}
	if !fresh && tenant.ID != d.TenantID {
		return false, fmt.Errorf("this database has a demo whose tokens are not in %s; use its folder, or an empty database", d.dir)
	}
	newFleet, newLimit := update(&d.Workstations, d.Hosts), update(&d.FleetLimit, d.Limit)

	return fresh, pgx.BeginFunc(ctx, d.DB, func(tx pgx.Tx) error {
		s := &seeder{demo: d, tx: tx, by: identity.System(d.TenantID)}
		for _, step := range []seedStep{
			{fresh, s.createTenant},
			{fresh, s.createPeople},
			{fresh, s.createAgents},
			{fresh, s.createAccounts},
			{!fresh && providerMoved, s.moveAccounts},
			{fresh, s.createSignalSource},
			{fresh || newFleet, s.importFleet},
			{fresh || newLimit, s.activateBundle},
		} {
			if step.needed {
				if err := step.run(ctx); err != nil {
					return err
				}
			}
		}
		// The tokens reach the disk first. If the commit then fails, the next run finds no tenant and starts again.
		return writeJSON(d.path(stateFile), d.state)
	})
}

func update(current, given *int) bool {
	changed := given != nil && *given != *current
	if changed {
		*current = *given
	}
	return changed
}

func (s *seeder) createTenant(ctx context.Context) error {
	tenant, err := tenants.Create(ctx, s.tx, tenantName)
	s.TenantID, s.by = tenant.ID, identity.System(tenant.ID)
	return err
}

func (s *seeder) issue(ctx context.Context, kind identity.TokenKind, holder string) (string, error) {
	issued, err := identity.IssueToken(ctx, s.tx, s.by, identity.NewToken{Kind: kind, Holder: holder, Label: "demo", Lifetime: 365 * 24 * time.Hour})
	return issued.Secret, err
}

func (s *seeder) createPeople(ctx context.Context) (err error) {
	for _, person := range []identity.NewPerson{
		{Name: "Demo administrator", Email: s.Admin.Email, Password: s.Admin.Password, Roles: []identity.Role{identity.Admin}},
		{Name: "Demo reviewer", Email: s.Reviewer.Email, Password: s.Reviewer.Password, Roles: []identity.Role{identity.Approver}},
	} {
		if _, err := identity.CreatePerson(ctx, s.tx, s.by, person); err != nil {
			return err
		}
	}
	s.AdminToken, err = s.issue(ctx, identity.PersonalToken, s.Admin.Email)
	return err
}

func (s *seeder) createAgents(ctx context.Context) (err error) {
	for _, agent := range []identity.NewAgent{{Name: "a"}, {Name: "b"}, {Name: "gate", Paths: []policy.Path{policy.PathGate}}} {
		if _, err := identity.CreateAgent(ctx, s.tx, s.by, agent); err != nil {
			return err
		}
		if s.Agents[agent.Name], err = s.issue(ctx, identity.AgentToken, agent.Name); err != nil {
			return err
		}
	}
	return nil
}

func (s *seeder) accounts() accounts.Store {
	store := s.Accounts()
	store.DB = s.tx
	return store
}

func (s *seeder) createAccounts(ctx context.Context) error {
	settings, secrets, err := s.connection()
	if err != nil {
		return err
	}
	in := accounts.New{Name: endpoints, Provider: endpointProvider, ResourceType: policy.Endpoint, Connector: "http", Settings: settings, Secrets: secrets}
	account, err := s.accounts().Create(ctx, s.by, in)
	if err != nil {
		return err
	}
	s.AccountID = account.ID
	in.Name, in.Provider, in.ResourceType = identities, "mock_entra", policy.Identity
	_, err = s.accounts().Create(ctx, s.by, in)
	return err
}

func (s *seeder) moveAccounts(ctx context.Context) error {
	settings, secrets, err := s.connection()
	for _, name := range []string{endpoints, identities} {
		if err == nil {
			_, err = s.accounts().Update(ctx, s.by, name, accounts.Change{Settings: settings, Secrets: secrets})
		}
	}
	return err
}

func (s *seeder) createSignalSource(ctx context.Context) (err error) {
	if _, err := facts.RegisterSource(ctx, s.tx, s.by, signalSource, facts.SignalSource, facts.SourceSettings{}); err != nil {
		return err
	}
	s.SignalToken, err = s.issue(ctx, identity.SourceToken, signalSource)
	return err
}
