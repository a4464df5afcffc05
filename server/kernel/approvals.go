package kernel

import (
	"slices"
	"time"

	"github.com/google/uuid"

	"interlock/server/fault"
	"interlock/server/policy"
)

// ApprovalState is where an approval is in its life.
type ApprovalState string

// The approval states.
const (
	ApprovalPending     ApprovalState = "PENDING"
	ApprovalApproved    ApprovalState = "APPROVED"
	ApprovalConsumed    ApprovalState = "CONSUMED"
	ApprovalDenied      ApprovalState = "DENIED"
	ApprovalExpired     ApprovalState = "EXPIRED"
	ApprovalInvalidated ApprovalState = "INVALIDATED"
)

// Staleness is why an authorization no longer holds.
type Staleness string

// The ways to go stale.
const (
	DeadlinePassed   Staleness = "DEADLINE_PASSED"
	AgentNotEntitled Staleness = "AGENT_NOT_ENTITLED"
	FactsUnavailable Staleness = "FACTS_UNAVAILABLE"
	FactsChanged     Staleness = "FACTS_CHANGED"
	CommandChanged   Staleness = "COMMAND_CHANGED"
	QuorumLost       Staleness = "QUORUM_LOST"
	TargetChanged    Staleness = "TARGET_CHANGED" // at the provider, which refused the command
)

// Approval is the question put to people about one plan. What it needs is in
// the execution's latest decision.
type Approval struct {
	ExpiresAt time.Time     `json:"expires_at"`
	ID        uuid.UUID     `json:"id"`
	State     ApprovalState `json:"state"`
	Votes     []Vote        `json:"votes,omitempty"`
}

// Vote is one person's answer.
type Vote struct {
	Approve  bool      `json:"approve"`
	At       time.Time `json:"at,omitzero"` // set by the kernel
	Comment  string    `json:"comment,omitempty"`
	Name     string    `json:"name"`
	Person   uuid.UUID `json:"person"`
	PlanHash string    `json:"plan_hash"` // of the plan that they saw
}

// Approver is a person who may decide in a space.
type Approver struct {
	Groups []string  `json:"groups,omitempty"`
	ID     uuid.UUID `json:"id"`
}

// Meets reports whether the approver's vote counts towards a need.
func (a Approver) Meets(n Need) bool { return n.Group == "" || slices.Contains(a.Groups, n.Group) }

// ApprovedBy reports whether a person has already approved.
func (a *Approval) ApprovedBy(person uuid.UUID) bool {
	return slices.ContainsFunc(a.Votes, func(v Vote) bool { return v.Approve && v.Person == person })
}

// decide takes a person's vote. On Execute, the last approval dispatches, unless it must queue.
func (k *Kernel) decide(s *Step) error {
	e, vote := s.After, *s.Command.Vote
	switch {
	case e.Approval == nil || e.Approval.State != ApprovalPending:
		return fault.New(fault.InvalidState, "%s is no longer waiting for a decision. %s", e.Ref(), e.Explain())
	case vote.PlanHash != e.PlanHash:
		return &fault.Error{Code: fault.InvalidState, Field: "planHash", Detail: "planHash: that is not this request's plan; read the request again before deciding"}
	case vote.Approve && e.Plan.Origin != nil && e.Plan.Origin.By.ID == vote.Person:
		return fault.New(fault.Forbidden, "you asked for %s, so another person must approve it", e.Ref())
	case vote.Approve && e.Approval.ApprovedBy(vote.Person):
		return fault.New(fault.InvalidState, "you have already approved %s; it needs another person", e.Ref())
	}
	current := k.recheck(s)
	if err := mayVote(e, vote.Person, s.Command.Recheck.Approvers, slices.Concat(e.Decision.Needs, current.decision.Needs)); err != nil {
		return err
	}
	vote.At = s.now
	e.Approval.Votes = append(e.Approval.Votes, vote)

	if !vote.Approve {
		e.Approval.State, e.Decision.Reason = ApprovalDenied, HumanDenied
		s.enter(Denied)
		return nil
	}
	switch {
	case !s.holds(current), !s.hasQuorum():
	case e.Plan.Path == policy.PathGate, s.Command.Queue:
		e.Approval.State = ApprovalApproved
	default:
		s.consume(current.plan)
	}
	return nil
}

func mayVote(e *Execution, person uuid.UUID, approvers []Approver, needs []Need) error {
	i := slices.IndexFunc(approvers, func(a Approver) bool { return a.ID == person })
	if i < 0 {
		return fault.New(fault.Forbidden, "you are not an approver for the space %q", e.Plan.Agent.Space)
	}
	if len(needs) > 0 && !slices.ContainsFunc(needs, approvers[i].Meets) {
		return fault.New(fault.Forbidden, "%s must be decided by approvers in the group %q", e.Ref(), needs[0].Group)
	}
	return nil
}

// use dispatches an approved request, if the approval still stands.
func (k *Kernel) use(s *Step) error {
	if a := s.After.Approval; a == nil || a.State != ApprovalApproved {
		return errNothingToDo
	}
	switch current := k.recheck(s); {
	case !s.holds(current):
	case !s.hasQuorum():
		s.invalidate(QuorumLost)
	default:
		s.consume(current.plan)
	}
	return nil
}

func (s *Step) withdraw() error {
	e := s.After
	if e.State != PendingApproval {
		return fault.New(fault.InvalidState, "%s is %s; only a request that is waiting for approval can be withdrawn", e.Ref(), e.State)
	}
	e.Approval.State, e.Decision.Reason = ApprovalInvalidated, Withdrawn
	s.enter(Denied)
	return nil
}

// hasQuorum counts only the approvals of people who are still entitled.
func (s *Step) hasQuorum() bool {
	for _, need := range slices.Concat(s.After.Decision.Needs, []Need{{Count: 1}}) {
		count := 0
		for _, approver := range s.Command.Recheck.Approvers {
			if approver.Meets(need) && s.After.Approval.ApprovedBy(approver.ID) {
				count++
			}
		}
		if count < need.Count {
			return false
		}
	}
	return true
}

func (s *Step) consume(judged *Plan) {
	s.After.Approval.State = ApprovalConsumed
	s.dispatch(judged)
}
