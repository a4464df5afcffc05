package policy

import (
	"fmt"
	"strings"

	"github.com/cedar-policy/cedar-go"
	"github.com/cedar-policy/cedar-go/x/exp/schema"
	"github.com/cedar-policy/cedar-go/x/exp/schema/validate"
)

// The entity types that rules name.
const (
	typeAgent    cedar.EntityType = "Agent"
	typeGroup    cedar.EntityType = "Group"
	typeSpace    cedar.EntityType = "Space"
	typeAction   cedar.EntityType = "Action"
	typeEndpoint cedar.EntityType = "Endpoint"
	typeIdentity cedar.EntityType = "Identity"
)

func (t ResourceType) entityType() cedar.EntityType {
	if t == Identity {
		return typeIdentity
	}
	return typeEndpoint
}

const entitySchema = `entity Group;
entity Space;
entity Agent in [Group, Space];

entity Endpoint {
  account: String,
  role: String,
  environment: String,
  criticality: Long,
  tags: Set<String>
};

entity Identity {
  account: String,
  privilege_class: String,
  environment: String,
  criticality: Long,
  tags: Set<String>
};

type Incident = { id: String, status: String, severity: String };
`

const actionSchema = `
action %q appliesTo {
  principal: Agent,
  resource: %s,
  context: {
    operation: String,
    path: String,
    arguments: {%s},
    incident?: Incident,
    compromise: String,
    compromise_highest: String,
    time: datetime
  }
};
`

// attributes lists what the schema above gives each thing, but for an action's arguments.
var attributes = map[string][]string{
	"principal":        {},
	"action":           {},
	"resource":         {"account", "role", "privilege_class", "environment", "criticality", "tags"},
	"context":          {"operation", "path", "arguments", "incident", "compromise", "compromise_highest", "time"},
	"context.incident": {"id", "status", "severity"},
}

var cedarTypes = map[string]string{"string": "String", "integer": "Long", "boolean": "Bool"}

// Schema returns the Cedar schema that the bundle's rules were validated against.
func (b *Bundle) Schema() string { return b.schema }

func (c *compiler) generateSchema() {
	var text strings.Builder
	text.WriteString(entitySchema)
	for _, name := range c.actionNames {
		action := c.Actions[name]
		arguments := make([]string, len(action.Parameters))
		for i, p := range action.Parameters {
			arguments[i] = fmt.Sprintf("%q: %s", p.Name, cedarTypes[p.Type])
		}
		fmt.Fprintf(&text, actionSchema, name, action.Target.entityType(), strings.Join(arguments, ", "))
	}
	c.schema = text.String()
	var err error
	if c.validator, err = newValidator(c.schema); err != nil {
		c.add(place{file: ManifestFile}, "its actions make no valid Cedar schema: %v", err)
	}
}

func newValidator(text string) (*validate.Validator, error) {
	var parsed schema.Schema
	if err := parsed.UnmarshalCedar([]byte(text)); err != nil {
		return nil, err
	}
	resolved, err := parsed.Resolve()
	if err != nil {
		return nil, err
	}
	return validate.New(resolved, validate.WithStrict()), nil
}
