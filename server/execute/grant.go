package execute

import (
	"time"

	"github.com/google/uuid"

	"interlock/server/attest"
	"interlock/server/kernel"
	"interlock/server/policy"
	"interlock/server/protocol"
	"interlock/server/sequencer"
)

// Checkpoint carries a grant in a view.
type Checkpoint struct {
	Grant Grant `json:"grant"`
}

// Grant is leave to act once, with the caller's own credential.
type Grant struct {
	OperationID        uuid.UUID           `json:"operation_id"`
	Provider           string              `json:"provider"`
	ProviderOperation  string              `json:"provider_operation"`
	ResourceProviderID string              `json:"resource_provider_id"`
	Action             string              `json:"action"`
	Arguments          policy.Arguments    `json:"arguments"`
	PreconditionClass  kernel.Precondition `json:"precondition_class"`
	ExpectedVersion    *string             `json:"expected_version"`
	ActExpiresAt       time.Time           `json:"act_expires_at"`
	ReportExpiresAt    time.Time           `json:"report_expires_at"`
	Regranted          bool                `json:"regranted"`
	ReportSecret       *string             `json:"report_secret"` // in the first answer only
	Binding            attest.Binding      `json:"binding"`
	ProviderCommand    *protocol.Command   `json:"provider_command,omitzero"`
}

// viewWithGrant adds the grant while it can be acted on. Only the request
// that made the grant learns its secret.
func (g *Gateway) viewWithGrant(r sequencer.Result, secret string) (*View, error) {
	v := g.View(r.Execution)
	if r.State != kernel.DispatchCommitted || r.Stopped || !r.Now.Before(r.Dispatch.Deadline) {
		return v, nil
	}
	command, err := r.Command()
	if err != nil {
		return nil, err
	}
	resource := &r.Plan.Facts.Resource
	grant := Grant{
		OperationID: command.OperationID, Provider: command.Provider, ProviderOperation: command.ProviderOperation,
		ResourceProviderID: command.ResourceProviderID, Action: command.Action, Arguments: command.Arguments,
		PreconditionClass: resource.Precondition(), ExpectedVersion: command.ExpectedVersion,
		ActExpiresAt: r.Dispatch.Deadline, ReportExpiresAt: r.Dispatch.ReportBy,
		Regranted: r.Duty == nil, Binding: attest.BindingOf(&command),
	}
	if r.Duty != nil {
		grant.ReportSecret = &secret
	}
	if resource.Account.Precondition == kernel.EnforcedByProvider {
		grant.ProviderCommand = &command
	}
	v.Checkpoint = &Checkpoint{Grant: grant}
	return v, nil
}
