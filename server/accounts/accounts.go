// Package accounts owns a tenant's connections to providers, and keeps their
// secrets sealed. It never calls a provider, and knows a connector only by the
// Kind that it is given.
package accounts

import (
	"cmp"
	"context"
	"regexp"
	"time"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/google/uuid"

	"interlock/db"
	"interlock/server/audit"
	"interlock/server/fault"
	"interlock/server/identity"
	"interlock/server/keyring"
	"interlock/server/names"
	"interlock/server/policy"
	"interlock/server/sequencer"
)

// The kinds of event that this package records.
const (
	Created audit.Kind = "account.created"
	Updated audit.Kind = "account.updated"
)

var providerPattern = regexp.MustCompile(`^[a-z][a-z0-9_.-]{0,63}$`)

// Store makes and edits accounts.
type Store struct {
	DB    sequencer.Database
	Ring  *keyring.Ring
	Kinds map[string]Kind // by connector name
}

// New describes an account to add.
type New struct {
	Name                         string
	Provider                     string              // its name in commands and signals; by default the connector's
	ResourceType                 policy.ResourceType // likewise
	Connector                    string
	Settings                     jsontext.Value // an object; nil means an empty one
	Secrets                      jsontext.Value // likewise
	SendsPerMinute, SendsPerHour *int           // nil means the connector's default
}

// Change holds what to change. A nil field stays as it is, and a given one is
// replaced whole.
type Change struct {
	Connector                    *string
	Settings                     jsontext.Value
	Secrets                      jsontext.Value
	SendsPerMinute, SendsPerHour *int
}

// Create adds an account.
func (s Store) Create(ctx context.Context, by identity.Principal, in New) (account db.Account, err error) {
	c, err := s.connect(in.Connector, in.Settings, in.Secrets)
	if err != nil {
		return account, err
	}
	in.Provider, in.ResourceType = cmp.Or(in.Provider, c.Provider), cmp.Or(in.ResourceType, c.ResourceType)
	rate, err := c.Rate.with(in.SendsPerMinute, in.SendsPerHour)
	if err := cmp.Or(in.check(), c.serves(in.ResourceType), err); err != nil {
		return account, err
	}
	id := names.NewID()
	err = sequencer.Change(ctx, s.DB, by.TenantID, func(q *db.Queries, _ time.Time) (audit.Entry, error) {
		account, err = q.AccountCreate(ctx, db.AccountCreateParams{
			ID: id, TenantID: by.TenantID, Name: in.Name, Provider: in.Provider, ResourceType: string(in.ResourceType),
			Connector: in.Connector, Precondition: c.Precondition, Settings: c.settings, Secrets: s.Ring.Seal(c.secrets, id[:]),
			Actions: c.Actions, SendsPerMinute: rate.PerMinute, SendsPerHour: rate.PerHour,
		})
		return by.Did(Created, describe(account, in.Secrets != nil)), names.Taken(err, "name", "account", in.Name)
	})
	return account, err
}

// Update changes how an account is reached.
func (s Store) Update(ctx context.Context, by identity.Principal, ref string, change Change) (account db.Account, err error) {
	err = sequencer.Change(ctx, s.DB, by.TenantID, func(q *db.Queries, _ time.Time) (audit.Entry, error) {
		before, err := names.Account(ctx, q, by.TenantID, ref)
		if err != nil {
			return audit.Entry{}, err
		}
		c, err := s.reconnect(before, change)
		if err != nil {
			return audit.Entry{}, err
		}
		if c.connector == before.Connector {
			c.Rate = Rate{before.SendsPerMinute, before.SendsPerHour}
		}
		rate, err := c.Rate.with(change.SendsPerMinute, change.SendsPerHour)
		if err := cmp.Or(c.serves(policy.ResourceType(before.ResourceType)), err); err != nil {
			return audit.Entry{}, err
		}
		account, err = q.AccountSetConnection(ctx, db.AccountSetConnectionParams{
			TenantID: by.TenantID, ID: before.ID, Connector: c.connector, Precondition: c.Precondition,
			Actions: c.Actions, SendsPerMinute: rate.PerMinute, SendsPerHour: rate.PerHour,
			Settings: c.settings, Secrets: s.Ring.Seal(c.secrets, before.ID[:]),
		})
		return by.Did(Updated, describe(account, change.Secrets != nil)), err
	})
	return account, err
}

func (in New) check() error {
	switch {
	case !providerPattern.MatchString(in.Provider):
		return fault.Invalid("provider", "must be up to 64 lower-case letters, digits, dots, hyphens and underscores, such as crowdstrike")
	case in.ResourceType != policy.Endpoint && in.ResourceType != policy.Identity:
		return fault.Invalid("resourceType", "must be endpoint or identity")
	}
	return names.Check("name", in.Name)
}

type event struct {
	ID             uuid.UUID      `json:"id"`
	Name           string         `json:"name"`
	Provider       string         `json:"provider"`
	ResourceType   string         `json:"resource_type"`
	Connector      string         `json:"connector"`
	Settings       jsontext.Value `json:"settings"`
	SecretsGiven   bool           `json:"secrets_given"`
	SendsPerMinute int32          `json:"sends_per_minute"`
	SendsPerHour   int32          `json:"sends_per_hour"`
}

func describe(a db.Account, secretsGiven bool) event {
	return event{a.ID, a.Name, a.Provider, a.ResourceType, a.Connector, a.Settings, secretsGiven, a.SendsPerMinute, a.SendsPerHour}
}
