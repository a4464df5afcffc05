package mcp

import (
	"fmt"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"interlock/server/execute"
	"interlock/server/policy"
)

// schema is the part of JSON Schema that model vendors have in common. It only
// guides a model: requests are checked by the code that checks REST's.
type schema struct {
	Type        string            `json:"type,omitzero"`
	Description string            `json:"description,omitzero"`
	Enum        []string          `json:"enum,omitempty"`
	MaxLength   int               `json:"maxLength,omitzero"`
	Minimum     *int64            `json:"minimum,omitzero"`
	Maximum     *int64            `json:"maximum,omitzero"`
	Properties  map[string]schema `json:"properties,omitzero"`
	Required    []string          `json:"required,omitempty"`
	Others      *bool             `json:"additionalProperties,omitzero"`
	AnyOf       []schema          `json:"anyOf,omitempty"`
}

type fields = map[string]schema

func object(description string, properties fields, required ...string) schema {
	return schema{Type: "object", Description: description, Properties: properties, Required: required, Others: new(false)}
}

func text(description string, limit int) schema {
	return schema{Type: "string", Description: description, MaxLength: limit}
}

// encoded has its keys in one order, so that a model's cache of its prompt stays valid.
func (s schema) encoded() jsontext.Value {
	encoded, _ := json.Marshal(s, json.Deterministic(true), jsontext.AllowInvalidUTF8(true)) // Nothing in a schema can fail.
	return encoded
}

var readOnly = &sdk.ToolAnnotations{ReadOnlyHint: true, IdempotentHint: true, OpenWorldHint: new(false)}

var statusTool = &sdk.Tool{
	Name: "execution_status", Title: "Check an execution", Annotations: readOnly,
	Description: "Read what has become of a request that execute returned, such as one that waits for approval. It changes nothing.",
	InputSchema: object("", fields{
		"execution_id": text("As execute returned it.", 0),
		"continuation": text("As execute returned it, if it did.", 0),
		"wait_seconds": {
			Type: "integer", Minimum: new(int64(0)), Maximum: new(int64(execute.MaxWait.Seconds())),
			Description: "Hold an unfinished answer until it changes, for up to this long. Keep it below your client's timeout.",
		},
	}, "execution_id").encoded(),
}

var actionsTool = &sdk.Tool{
	Name: "list_actions", Title: "List operations", Annotations: readOnly,
	Description: "List the operations that you can request now, with their arguments and kinds of target. It changes nothing.",
	InputSchema: object("", fields{}).encoded(),
}

// executeTool describes execute to an agent that has these operations.
func executeTool(actions []execute.Action) *sdk.Tool {
	operation, kind := text("One of the operations in this tool's description.", 0), text("One that the operation takes.", 0)
	description := []string{"Request a security action on one host or account. This is real: if the rules allow it, it is done at once. " +
		"It may instead be denied, or held for a person. Follow the answer's \"next\". Operations:"}
	if len(actions) == 0 {
		description = append(description, "None at present; list_actions says why.")
	}
	for _, a := range actions {
		description = append(description, "- "+summary(a))
		operation.Enum = append(operation.Enum, a.OperationRef)
		for _, k := range a.TargetKinds {
			if !slices.Contains(kind.Enum, string(k)) {
				kind.Enum = append(kind.Enum, string(k))
			}
		}
	}
	request := object("", fields{
		"operation_ref":   operation,
		"target":          object("", fields{"kind": kind, "value": text("The exact name or id. Never guess one.", 0)}, "kind", "value"),
		"arguments":       argumentsOf(actions),
		"reference":       text("The id of the ticket or alert behind this. Keep it when you ask again: the same operation, target and reference never act twice.", 200),
		"idempotency_key": text("Identifies the request in place of reference, one of which is required.", 128),
		"run_id":          text("A label for your run.", 200),
		"claimed_context": object("Shown to people as your claims. No rule relies on them.", fields{
			"incident_id":   text("An incident that the gateway knows and that covers the target.", 200),
			"justification": text("Why this is needed, for the person who reviews it.", 2000),
			"severity":      text("", 200), "environment": text("", 200), "role": text("", 200), "criticality": {Type: "integer"},
		}),
		"external_case": object("A link to the case.", fields{
			"source": text("", 200), "case_id": text("", 200), "url": text("An https address.", 2000),
		}, "source", "case_id"),
	}, "operation_ref", "target")
	return &sdk.Tool{
		Name: "execute", Title: "Request an action", Description: strings.Join(description, "\n"),
		Annotations: &sdk.ToolAnnotations{DestructiveHint: new(true), IdempotentHint: true},
		InputSchema: object("", fields{"request": request}, "request").encoded(),
	}
}

func summary(a execute.Action) string {
	line := fmt.Sprintf("%s: %s, by %s.", a.OperationRef, a.Label, a.TargetKinds[0])
	if len(a.Arguments) > 0 {
		line += " Arguments: " + strings.Join(names(a.Arguments), ", ") + "."
	}
	if a.IncidentRequired {
		line += " Needs claimed_context.incident_id."
	}
	return line
}

// argumentsOf has one choice for each action that takes any.
func argumentsOf(actions []execute.Action) schema {
	choices := schema{Description: "Exactly those that the operation takes.", AnyOf: []schema{object("For an operation that takes none.", fields{})}}
	operations := map[string][]string{}
	for _, a := range actions {
		operations[a.Action] = append(operations[a.Action], a.OperationRef)
	}
	for _, a := range actions {
		if sharing := operations[a.Action]; len(a.Arguments) > 0 && sharing[0] == a.OperationRef {
			properties := fields{}
			for _, p := range a.Arguments {
				properties[p.Name] = schema{Type: p.Type, Enum: p.Values, Minimum: p.Minimum, Maximum: p.Maximum}
			}
			choices.AnyOf = append(choices.AnyOf, object("For "+strings.Join(sharing, ", ")+".", properties, names(a.Arguments)...))
		}
	}
	return choices
}

func names(parameters []policy.Parameter) (all []string) {
	for _, p := range parameters {
		all = append(all, p.Name)
	}
	return all
}
