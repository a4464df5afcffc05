package kernel

import (
	"regexp"
	"strings"
	"unicode"

	"github.com/google/uuid"

	"interlock/server/fault"
	"interlock/server/policy"
	"interlock/server/wire"
)

// Target is how a caller names a resource.
type Target struct {
	Kind  TargetKind `json:"kind"`
	Value string     `json:"value"`
}

// TargetKind is the kind of name in a Target.
type TargetKind string

// The kinds of name.
const (
	ByHostname   TargetKind = "hostname"
	ByUsername   TargetKind = "username"
	ByProviderID TargetKind = "provider_id"
	ByCanonical  TargetKind = "canonical"
)

// TargetKinds returns the kinds of name that a type of resource has.
func TargetKinds(t policy.ResourceType) []TargetKind {
	if t == policy.Identity {
		return []TargetKind{ByUsername, ByProviderID, ByCanonical}
	}
	return []TargetKind{ByHostname, ByProviderID, ByCanonical}
}

// label allows underscores, which DNS carries and Windows machines use.
var label = regexp.MustCompile(`^[A-Za-z0-9_]([A-Za-z0-9_-]*[A-Za-z0-9_])?$`)

// Normalize returns a target in the form that inventory keeps it, or an error about field.
func (t Target) Normalize(field string) (_ Target, err error) {
	if t.Kind != ByHostname && t.Kind != ByUsername && t.Kind != ByProviderID && t.Kind != ByCanonical {
		return t, fault.Invalid(field+".kind", "must be hostname, username, provider_id or canonical")
	}
	t.Value, err = t.Kind.Normalize(field+".value", t.Value)
	return t, err
}

// Normalize returns a name in the form that inventory keeps it, or an error about field.
func (k TargetKind) Normalize(field, name string) (string, error) {
	if err := wire.Line(field, strings.TrimSpace(name), 320); err != nil {
		return "", err
	}
	if strings.TrimSpace(name) == "" {
		return "", fault.Invalid(field, "is required")
	}
	switch k {
	case ByHostname:
		return hostname(field, strings.TrimSuffix(strings.TrimSpace(name), "."))
	case ByUsername:
		name = strings.ToLower(strings.TrimSpace(name))
		if user, domain, _ := strings.Cut(name, "@"); user == "" || domain == "" || strings.ContainsFunc(name, unicode.IsSpace) {
			return "", fault.Invalid(field, "must be a user principal name or a mail address, such as name@example.com")
		}
		return name, nil
	case ByCanonical:
		id, err := uuid.Parse(name)
		if err != nil {
			return "", fault.Invalid(field, "must be a resource's UUID")
		}
		return id.String(), nil
	default:
		return name, wire.Line(field, name, 320)
	}
}

func hostname(field, name string) (string, error) {
	for part := range strings.SplitSeq(name, ".") {
		if len(name) > 253 || len(part) > 63 || !label.MatchString(part) {
			return "", fault.Invalid(field, "must be a hostname: labels of up to 63 letters, digits and hyphens, joined by dots")
		}
	}
	return strings.ToLower(name), nil
}
