package identity

import (
	"time"

	"github.com/google/uuid"

	"interlock/db"
	"interlock/server/audit"
)

// The kinds of event that this package records.
const (
	PersonCreated   audit.Kind = "person.created"
	PersonUpdated   audit.Kind = "person.updated"
	PersonRemoved   audit.Kind = "person.removed"
	PersonSignedIn  audit.Kind = "person.signed_in"
	PersonSignedOut audit.Kind = "person.signed_out_everywhere"
	PasswordChanged audit.Kind = "password.changed"
	PasswordReset   audit.Kind = "password.reset"
	LinkIssued      audit.Kind = "password.link_issued"
	TOTPEnabled     audit.Kind = "totp.enabled"
	TOTPRemoved     audit.Kind = "totp.removed"
	AgentCreated    audit.Kind = "agent.created"
	AgentUpdated    audit.Kind = "agent.updated"
	TokenIssued     audit.Kind = "token.issued"
	TokenRotated    audit.Kind = "token.rotated"
	TokenRevoked    audit.Kind = "token.revoked"
)

// Events hold these instead of rows, so that no hash or digest reaches the log.

// PersonEvent is a person, as the log shows them.
type PersonEvent struct {
	ID             uuid.UUID   `json:"id"`
	Email          string      `json:"email"`
	Name           string      `json:"name"`
	Roles          []string    `json:"roles"`
	ApproverSpaces []uuid.UUID `json:"approver_spaces"`
	ApproverGroups []string    `json:"approver_groups"`
}

func describePerson(p db.Person) PersonEvent {
	return PersonEvent{p.ID, p.Email, p.Name, p.Roles, p.ApproverSpaces, p.ApproverGroups}
}

type agentEvent struct {
	ID        uuid.UUID `json:"id"`
	Name      string    `json:"name"`
	SpaceID   uuid.UUID `json:"space_id"`
	Groups    []string  `json:"groups"`
	Paths     []string  `json:"paths"`
	Disabled  bool      `json:"disabled"`
	Observing bool      `json:"observing"`
}

func describeAgent(a db.Agent) agentEvent {
	return agentEvent{a.ID, a.Name, a.SpaceID, a.Groups, a.Paths, a.DisabledAt != nil, a.ObservingSince != nil}
}

type tokenEvent struct {
	ID          uuid.UUID `json:"id"`
	Kind        string    `json:"kind"`
	PrincipalID uuid.UUID `json:"principal_id"`
	Label       string    `json:"label"`
	ExpiresAt   time.Time `json:"expires_at"`
}

func describeToken(t db.Token) tokenEvent {
	return tokenEvent{t.ID, t.Kind, t.PrincipalID, t.Label, t.ExpiresAt.UTC()}
}

// Revision is the data of an event that replaced one state with another.
type Revision[State any] struct {
	Before State `json:"before"`
	After  State `json:"after"`
}
