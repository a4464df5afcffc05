package execute

import (
	"context"
	"fmt"
	"sync"

	"github.com/google/uuid"

	"interlock/db"
	"interlock/server/fault"
	"interlock/server/kernel"
	"interlock/server/keyring"
)

// Factory makes an account's connector from its settings and secrets, both JSON.
type Factory func(settings, secrets []byte) (Connector, error)

// Connectors keeps one connector for each account, until the account is edited.
type Connectors struct {
	ring      *keyring.Ring
	factories map[string]Factory
	mu        sync.Mutex
	made      map[uuid.UUID]made
}

type made struct {
	revision  int64
	connector Connector
}

// NewConnectors takes a factory for each kind of connector.
func NewConnectors(ring *keyring.Ring, factories map[string]Factory) *Connectors {
	return &Connectors{ring: ring, factories: factories, made: map[uuid.UUID]made{}}
}

// Sendable returns an error if the gateway has no way to send through an account.
func (c *Connectors) Sendable(account *db.Account) error {
	connector, err := c.Open(account)
	if limited, ok := connector.(Limited); ok && !limited.CanSend() {
		return fault.New(fault.ConnectorUnavailable, "the account %q has no credential to send with; an administrator must add one, or use the Gate path", account.Name)
	}
	return err
}

// Open returns an account's connector.
func (c *Connectors) Open(account *db.Account) (Connector, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if m, ok := c.made[account.ID]; ok && m.revision == account.Revision {
		return m.connector, nil
	}
	factory := c.factories[account.Connector]
	if factory == nil {
		return nil, fault.New(fault.ConnectorUnavailable, "the gateway has no connection to the provider of the account %q", account.Name)
	}
	secrets, err := c.ring.Open(account.Secrets, account.ID[:])
	if err != nil {
		return nil, fmt.Errorf("account %q: %w", account.Name, err)
	}
	connector, err := factory(account.Settings, secrets)
	if err != nil {
		return nil, fault.New(fault.ConnectorUnavailable, "the account %q is not set up correctly: %v", account.Name, err)
	}
	c.made[account.ID] = made{account.Revision, connector}
	return connector, nil
}

// connectorOf returns the connector of a plan's account, as the account is now.
func (g *Gateway) connectorOf(ctx context.Context, plan *kernel.Plan) (Connector, error) {
	account, err := g.queries.ConfigAccount(ctx, plan.TenantID, plan.Facts.Resource.Account.ID)
	if err != nil {
		return nil, fmt.Errorf("read the account: %w", err)
	}
	return g.connectors.Open(&account)
}
