package execute

import (
	"cmp"
	"net/url"
	"regexp"
	"strings"

	"interlock/server/fault"
	"interlock/server/kernel"
	"interlock/server/policy"
	"interlock/server/wire"
)

// MaxBody is the most bytes that a request or a report may have.
const MaxBody = 16 << 10

var operationSyntax = regexp.MustCompile(`^[a-z][a-z0-9_.-]*$`)

type requestBody struct {
	Operation      string                     `json:"operation_ref"`
	Target         *kernel.Target             `json:"target"`
	Arguments      policy.Arguments           `json:"arguments"`
	Reference      string                     `json:"reference"`
	IdempotencyKey string                     `json:"idempotency_key"`
	Claims         wire.Optional[claimsBody]  `json:"claimed_context"`
	Case           wire.Optional[kernel.Case] `json:"external_case"`
	RunID          string                     `json:"run_id"`
	SyntheticDemo  wire.Optional[bool]        `json:"synthetic_demo"`
}

type claimsBody struct {
	IncidentID    string               `json:"incident_id"`
	Severity      string               `json:"severity"`
	Environment   string               `json:"environment"`
	Role          string               `json:"role"`
	Criticality   wire.Optional[int64] `json:"criticality"`
	Justification string               `json:"justification"`
}

// ParseRequest reads an agent's request, and names the first field at fault.
func ParseRequest(raw []byte) (*kernel.Request, error) {
	var body requestBody
	if err := wire.Decode(raw, &body); err != nil {
		return nil, err
	}
	claims := body.Claims.OrZero()
	r := &kernel.Request{
		Operation: body.Operation, Arguments: body.Arguments, RunID: body.RunID, Case: body.Case.Value,
		Reference: strings.TrimSpace(body.Reference), IdempotencyKey: body.IdempotencyKey,
		Claims: kernel.Claims{
			IncidentID: strings.TrimSpace(claims.IncidentID), Severity: claims.Severity, Environment: claims.Environment,
			Role: claims.Role, Criticality: claims.Criticality.Value, Justification: claims.Justification,
		},
	}
	if strings.TrimSpace(r.IdempotencyKey) == "" {
		r.IdempotencyKey = ""
	}
	if r.Case != nil && *r.Case == (kernel.Case{}) {
		r.Case = nil
	}

	switch {
	case len(r.Operation) > 80 || !operationSyntax.MatchString(r.Operation):
		return nil, fault.Invalid("operation_ref", "must name an operation, such as endpoint.isolate: a lower-case letter, then up to 79 of a-z, 0-9, '_', '.' and '-'")
	case body.Target == nil:
		return nil, fault.Invalid("target", `is required, such as {"kind": "hostname", "value": "ws1.example.com"}`)
	case r.Reference == "" && r.IdempotencyKey == "":
		return nil, fault.Invalid("reference", "is required unless idempotency_key is given; use something that stays the same on a retry, such as the ticket's id")
	case body.SyntheticDemo.OrZero():
		return nil, fault.Invalid("synthetic_demo", "must be false or absent; every request is real")
	}
	var targetErr error
	r.Target, targetErr = body.Target.Normalize("target")
	return r, cmp.Or(
		targetErr,
		wire.Line("reference", r.Reference, 200),
		wire.Line("idempotency_key", r.IdempotencyKey, 128),
		wire.Line("run_id", r.RunID, 200),
		checkClaims(&r.Claims),
		checkCase(r.Case),
	)
}

func checkClaims(c *kernel.Claims) error {
	if n := c.Criticality; n != nil && (*n > wire.MaxInteger || *n < -wire.MaxInteger) {
		return fault.Invalid("claimed_context.criticality", "must be a whole number of at most 2^53")
	}
	return cmp.Or(
		wire.Line("claimed_context.incident_id", c.IncidentID, 200),
		wire.Line("claimed_context.severity", c.Severity, 200),
		wire.Line("claimed_context.environment", c.Environment, 200),
		wire.Line("claimed_context.role", c.Role, 200),
		wire.Text("claimed_context.justification", c.Justification, 2000),
	)
}

func checkCase(c *kernel.Case) error {
	switch {
	case c == nil:
		return nil
	case c.Source == "":
		return fault.Invalid("external_case.source", "is required")
	case c.ID == "":
		return fault.Invalid("external_case.case_id", "is required")
	}
	if u, err := url.Parse(c.URL); c.URL != "" && (err != nil || u.Scheme != "https" || u.Host == "" || u.User != nil) {
		return fault.Invalid("external_case.url", "must be an https address with no user name or password")
	}
	return cmp.Or(
		wire.Line("external_case.source", c.Source, 200),
		wire.Line("external_case.case_id", c.ID, 200),
		wire.Line("external_case.url", c.URL, 2000),
	)
}
