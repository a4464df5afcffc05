package gateway

import (
	"cmp"

	"interlock/integrations/crowdstrike"
	"interlock/integrations/defender"
	"interlock/integrations/entra"
	"interlock/integrations/httpconnector"
	"interlock/integrations/okta"
	"interlock/server/accounts"
	"interlock/server/connections"
	"interlock/server/execute"
	"interlock/server/policy"
	"interlock/server/wire"
)

type connector struct {
	accounts.Kind
	factory execute.Factory
}

// connectors is every kind of connector, by the name that an account gives.
// Falcon's and Okta's quotas differ by customer, so their rates are only cautious.
var connectors = map[string]connector{
	"http":        {accounts.Kind{Precondition: accounts.EnforcedByProvider}, factoryOf(httpconnector.New)},
	"defender":    vendor("defender", defender.New, policy.Endpoint, defender.Actions, accounts.Rate{PerMinute: defender.PerMinute, PerHour: defender.PerHour}),
	"crowdstrike": vendor("crowdstrike", crowdstrike.New, policy.Endpoint, crowdstrike.Actions, accounts.Rate{PerMinute: 600}),
	"entra":       vendor("entra", entra.New, policy.Identity, entra.Actions, accounts.Rate{PerMinute: entra.PerMinute}),
	"okta":        vendor("okta", okta.New, policy.Identity, okta.Actions, accounts.Rate{PerMinute: 100}),
}

func vendor[Settings, Secrets any, V connections.Vendor](provider string, build func(Settings, Secrets) (V, error), of policy.ResourceType, actions []string, rate accounts.Rate) connector {
	return connector{accounts.Kind{Precondition: accounts.Unavailable, Provider: provider, ResourceType: of, Actions: actions, Rate: rate}, factoryOf(build)}
}

func factoryOf[Settings, Secrets any, C execute.Connector](build func(Settings, Secrets) (C, error)) execute.Factory {
	return func(settingsJSON, secretsJSON []byte) (execute.Connector, error) {
		var settings Settings
		var secrets Secrets
		if err := cmp.Or(wire.Decode(settingsJSON, &settings), wire.Decode(secretsJSON, &secrets)); err != nil {
			return nil, err
		}
		return build(settings, secrets)
	}
}

// connections returns the accounts' connectors, and the service that tests and syncs those of vendors.
func (s *Store) connections() connections.Service {
	service, factories := connections.Service{DB: s.DB}, map[string]execute.Factory{}
	for name, c := range connectors {
		if factories[name] = c.factory; c.Provider != "" {
			service.Vendors = append(service.Vendors, name)
		}
	}
	service.Connectors = execute.NewConnectors(s.Ring, factories)
	return service
}

// Accounts returns the store of provider accounts, which accepts only settings that make a connector.
func (s *Store) Accounts() accounts.Store {
	kinds := map[string]accounts.Kind{"none": accounts.None}
	for name, c := range connectors {
		c.Validate = func(settings, secrets []byte) error {
			_, err := c.factory(settings, secrets)
			return err
		}
		kinds[name] = c.Kind
	}
	return accounts.Store{DB: s.DB, Ring: s.Ring, Kinds: kinds}
}
