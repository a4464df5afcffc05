package accounts

import (
	"bytes"
	"maps"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"interlock/db"
	"interlock/server/fault"
	"interlock/server/policy"
	"interlock/server/wire"
)

// The precondition classes.
const (
	EnforcedByProvider = "ENFORCED_BY_PROVIDER" // the provider checks the resource's version as it acts
	Unavailable        = "UNAVAILABLE"
)

// Kind is what this package must know of a connector.
type Kind struct {
	Precondition string
	// A vendor's connector has a provider name, a type of resource and a list of actions. Others take any.
	Provider     string
	ResourceType policy.ResourceType
	Actions      []string
	Rate         Rate // the default
	// Validate checks two JSON objects, and returns a fault that holds no secret.
	Validate func(settings, secrets []byte) error
}

// None is the kind of an account that only Gate callers act on. The gateway
// holds nothing of its provider's.
var None = Kind{
	Precondition: Unavailable,
	Validate: func(settings, secrets []byte) error {
		if string(settings) != wire.EmptyObject || string(secrets) != wire.EmptyObject {
			return fault.Invalid("connector", "none takes no settings and no secrets")
		}
		return nil
	},
}

// connection is a validated way to reach a provider. Its JSON is canonical.
type connection struct {
	Kind
	connector         string
	settings, secrets []byte
}

func (s Store) connect(connector string, settings, secrets jsontext.Value) (c connection, err error) {
	kind, ok := s.Kinds[connector]
	if !ok {
		return c, fault.Invalid("connector", "must be one of %s", strings.Join(slices.Sorted(maps.Keys(s.Kinds)), ", "))
	}
	c = connection{Kind: kind, connector: connector}
	c.Actions = append([]string{}, kind.Actions...) // The column takes no null.
	if c.settings, err = wire.Object("settings", settings); err != nil {
		return c, err
	}
	if c.secrets, err = wire.Object("secrets", secrets); err != nil {
		return c, err
	}
	return c, kind.Validate(c.settings, c.secrets)
}

// reconnect applies a change. Stored secrets stay only with the connector and
// settings that they were given for; otherwise whoever can edit an account
// could have them sent to an address of their own.
func (s Store) reconnect(account db.Account, change Change) (c connection, err error) {
	stored, err := wire.Object("settings", account.Settings)
	if err != nil {
		return c, err
	}
	connector, settings, secrets := account.Connector, stored, change.Secrets
	if change.Connector != nil && *change.Connector != connector {
		connector, settings = *change.Connector, nil
	}
	if change.Settings != nil {
		if settings, err = wire.Object("settings", change.Settings); err != nil {
			return c, err
		}
	}
	if secrets == nil && connector == account.Connector {
		if secrets, err = s.Ring.Open(account.Secrets, account.ID[:]); err != nil {
			return c, err
		}
		if !bytes.Equal(settings, stored) && string(secrets) != wire.EmptyObject {
			return c, fault.Invalid("secrets", "must be given again when the address or another setting changes")
		}
	}
	return s.connect(connector, settings, secrets)
}

func (c *connection) serves(resourceType policy.ResourceType) error {
	if c.ResourceType != "" && c.ResourceType != resourceType {
		return fault.Invalid("connector", "%s acts on %s resources, and this account holds %s resources", c.connector, c.ResourceType, resourceType)
	}
	return nil
}
