package sequencer

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/google/uuid"

	"interlock/db"
	"interlock/server/audit"
	"interlock/server/fault"
	"interlock/server/kernel"
	"interlock/server/policy"
)

// Caller is the token that an agent presented. The sequencer checks it again
// under the lock, so that a revocation binds every replica at once.
type Caller struct {
	Tenant, Agent, Token uuid.UUID
}

// ask is a request on its way through a batch.
type ask struct {
	token        uuid.UUID
	request      *kernel.Request
	secretDigest string
	identity     uuid.UUID
	fingerprint  uuid.UUID
	lookup       *lookup
	// A person's remedy has these instead of a token.
	origin   *kernel.Origin
	original *kernel.Plan
}

// Admit answers a request with its execution: the one that it already has, an
// unfinished one with the same intent, or a new one. If that leads to a grant,
// secretDigest is of its report secret.
func (s *Sequencer) Admit(caller Caller, r *kernel.Request, secretDigest string) (Result, error) {
	a := &ask{token: caller.Token, request: r, secretDigest: secretDigest, identity: identity(caller.Agent, r), fingerprint: fingerprint(r)}
	return s.do(caller.Tenant, &job{ask: a, sheddable: true, run: a.run})
}

// identity is what makes two requests the same. A key and a reference never stand for each other.
func identity(agent uuid.UUID, r *kernel.Request) uuid.UUID {
	if r.IdempotencyKey != "" {
		return digest(string(agent[:]), "key", r.IdempotencyKey)
	}
	return digest(string(agent[:]), "reference", r.Operation, string(r.Target.Kind), r.Target.Value, r.Reference)
}

// fingerprint is of what a request asks for, as it was written.
func fingerprint(r *kernel.Request) uuid.UUID {
	parts := []string{r.Operation, string(r.Target.Kind), r.Target.Value}
	for _, name := range slices.Sorted(maps.Keys(r.Arguments)) {
		parts = append(parts, name, fmt.Sprintf("%T:%[1]v", r.Arguments[name]))
	}
	return digest(parts...)
}

// digest relies on callers' text having no NUL.
func digest(parts ...string) uuid.UUID {
	sum := sha256.Sum256([]byte(strings.Join(parts, "\x00")))
	return uuid.UUID(sum[:16])
}

func (a *ask) run(b *batch) (Result, error) {
	agent, err := b.asker(a)
	if err != nil {
		return Result{}, err
	}
	if known, ok := b.requests[a.identity]; ok {
		return b.resend(a, agent, known)
	}
	result, err := b.admit(a, agent)
	if refusal, ok := errors.AsType[*kernel.Refusal](err); ok {
		refusal.Agent, refusal.Request = agent, a.request
		if err := b.append(audit.Entry{Kind: audit.RequestRefused, Actor: a.actor(agent), Data: refusal}); err != nil {
			return Result{}, err
		}
	}
	return result, err
}

func (b *batch) admit(a *ask, agent *kernel.Agent) (Result, error) {
	if err := b.stop(agent, ""); err != nil {
		return Result{}, err
	}
	op, err := kernel.Operation(b.bundles[agent.SpaceID], a.request)
	if err != nil {
		return Result{}, err
	}
	if err := b.stop(agent, op.Action.Name); err != nil {
		return Result{}, err
	}
	if len(a.lookup.rows) > maxFitting {
		return Result{}, &kernel.Refusal{Reason: kernel.InvalidTarget, Detail: fmt.Sprintf("target: %q fits more than %d resources", a.request.Target.Value, maxFitting)}
	}
	facts, err := kernel.Resolve(op, a.request.Target, b.facts(a.lookup, agent))
	if err != nil {
		return Result{}, err
	}
	switch r, err := b.sameIntent(a, agent, facts.Resource.ID); {
	case err != nil:
		return Result{}, err
	case r != nil && a.origin != nil:
		return Result{}, fault.New(fault.InvalidState, "%s asks for the same, and is not finished.", r.Ref())
	case r != nil && !agent.Observing:
		return b.join(a, agent, r)
	}
	since, err := b.mayRemedy(a)
	if err != nil {
		return Result{}, err
	}

	id, err := uuid.NewV7() // In time order, so that its indexes grow at one end.
	if err != nil {
		return Result{}, err
	}
	result, err := b.step(&row{}, kernel.Command{
		Kind: kernel.Admit, Timing: b.timing, SecretDigest: a.digestFor(op.Path), Since: since,
		Proposal: &kernel.Proposal{
			TenantID: b.tenant, ExecutionID: id, Number: b.Executions + 1, Agent: *agent, Request: *a.request, Facts: facts, Origin: a.origin,
		},
	}, a.actor(agent))
	if err == nil {
		b.remember(a, id)
	}
	return result, err
}

// sameIntent finds the agent's unfinished execution that asks for the same thing.
func (b *batch) sameIntent(a *ask, agent *kernel.Agent, resource uuid.UUID) (*row, error) {
	i := slices.IndexFunc(a.lookup.rows, func(r db.AdmissionFindResourcesRow) bool { return r.ID == resource })
	for _, id := range slices.Concat(a.lookup.rows[i].Unfinished, b.unfinished[resource]) {
		r, err := b.execution(id)
		if err != nil {
			return nil, err
		}
		if !r.State.Final() && r.Plan.Intends(agent.ID, a.request, resource) {
			return r, nil
		}
	}
	return nil, nil // Having none is the usual case.
}

func (b *batch) join(a *ask, agent *kernel.Agent, r *row) (Result, error) {
	if _, err := b.step(r, kernel.Command{Kind: kernel.Join, Request: a.request}, actorOf(agent)); err != nil {
		return Result{}, err
	}
	b.remember(a, r.Plan.ExecutionID)
	return b.resume(a, agent, r)
}

// resend answers a request that already has its execution. The very same
// request always gets it, whatever has become of the inventory.
func (b *batch) resend(a *ask, agent *kernel.Agent, known db.Request) (Result, error) {
	r, err := b.execution(known.ExecutionID)
	if err != nil {
		return Result{}, err
	}
	if known.Fingerprint != a.fingerprint && !b.restates(a, agent, r.Plan) {
		return Result{}, fault.New(fault.IdempotencyConflict,
			"this reference or idempotency_key already names %s, which has another operation, target or arguments; use a new one for a new request", r.Ref())
	}
	return b.resume(a, agent, r)
}

// restates reports whether a request is a plan's own, with its target named another way.
func (b *batch) restates(a *ask, agent *kernel.Agent, plan *kernel.Plan) bool {
	op, err := kernel.Operation(b.bundles[agent.SpaceID], a.request)
	if err != nil || len(a.lookup.rows) > maxFitting {
		return false
	}
	facts, err := kernel.Resolve(op, a.request.Target, b.facts(a.lookup, agent))
	return err == nil && plan.Intends(agent.ID, a.request, facts.Resource.ID)
}

// resume returns an execution as it stands, unless an approval is waiting to become a grant.
func (b *batch) resume(a *ask, agent *kernel.Agent, r *row) (Result, error) {
	result := b.result(r)
	if r.Plan.Path != policy.PathGate || r.Approval == nil || r.Approval.State != kernel.ApprovalApproved || result.Stopped {
		return result, nil
	}
	command := b.recheck(kernel.Use, r)
	command.SecretDigest = a.secretDigest
	return b.step(r, command, actorOf(agent))
}

func (a *ask) digestFor(path policy.Path) string {
	if path == policy.PathGate {
		return a.secretDigest
	}
	return ""
}

func (a *ask) actor(agent *kernel.Agent) audit.Actor {
	if a.origin != nil {
		return audit.Actor{Kind: audit.ByPerson, ID: a.origin.By.ID, Name: a.origin.By.Name}
	}
	return actorOf(agent)
}

func actorOf(agent *kernel.Agent) audit.Actor {
	return audit.Actor{Kind: audit.ByAgent, ID: agent.ID, Name: agent.Name}
}
