package policy

// ResourceType is the kind of thing that an action acts on.
type ResourceType string

// The resource types.
const (
	Endpoint ResourceType = "endpoint"
	Identity ResourceType = "identity"
)

// Action is a kind of effect.
type Action struct {
	Name              string
	Label             string
	Target            ResourceType
	Parameters        []Parameter // sorted by name
	Inverse           string      // the action that undoes this one, if any
	ProviderOperation string      // its name in the provider protocol
}

// Parameter declares one argument of an action.
type Parameter struct {
	Name    string   `json:"name"`
	Type    string   `json:"type"` // string, integer or boolean
	Values  []string `json:"values,omitempty"`
	Minimum *int64   `json:"minimum,omitzero"`
	Maximum *int64   `json:"maximum,omitzero"`
}
