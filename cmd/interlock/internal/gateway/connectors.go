package gateway

import (
	"cmp"

	"interlock/integrations/httpconnector"
	"interlock/server/accounts"
	"interlock/server/execute"
	"interlock/server/wire"
)

// connectors is every kind of connector, by the name that an account gives.
var connectors = map[string]struct {
	precondition string
	factory      execute.Factory
}{
	"http": {accounts.EnforcedByProvider, factoryOf(httpconnector.New)},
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

func factories() map[string]execute.Factory {
	all := map[string]execute.Factory{}
	for name, c := range connectors {
		all[name] = c.factory
	}
	return all
}

// Accounts returns the store of provider accounts, which accepts only settings that make a connector.
func (s *Store) Accounts() accounts.Store {
	kinds := map[string]accounts.Kind{"none": accounts.None}
	for name, c := range connectors {
		kinds[name] = accounts.Kind{Precondition: c.precondition, Validate: func(settings, secrets []byte) error {
			_, err := c.factory(settings, secrets)
			return err
		}}
	}
	return accounts.Store{DB: s.DB, Ring: s.Ring, Kinds: kinds}
}
