package replay

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"github.com/google/uuid"

	"interlock/server/kernel"
)

// Outcome is what had become of a request by the end of an export.
type Outcome string

// The outcomes.
const (
	Executed    Outcome = "EXECUTED"
	NotExecuted Outcome = "NOT_EXECUTED"
	Pending     Outcome = "PENDING"    // waiting for people
	Unresolved  Outcome = "UNRESOLVED" // sent or granted, and nothing proves what happened
)

func outcomeOf(s *kernel.Status) Outcome {
	switch {
	case s.State == kernel.PendingApproval:
		return Pending
	case !s.State.Final(), s.State == kernel.FailedEffectUnknown:
		return Unresolved
	case s.State == kernel.Executed, s.Charge == kernel.Confirmed: // late evidence took a refund back
		return Executed
	default:
		return NotExecuted
	}
}

// Request is who asked for what.
type Request struct {
	Seq       int64     `json:"seq"`
	At        time.Time `json:"at"`
	Space     string    `json:"space"`
	Agent     string    `json:"agent"`
	Operation string    `json:"operation"`
	Target    string    `json:"target"`
}

func requestOf(e *event, agent *kernel.Agent, r *kernel.Request) Request {
	return Request{Seq: e.place, At: e.At, Space: agent.Space, Agent: agent.Name, Operation: r.Operation, Target: r.Target.Value}
}

// Admission is a request that was decided, with its target under its name in the inventory.
type Admission struct {
	Ref       string    `json:"ref"`
	Execution uuid.UUID `json:"execution"`
	Request
}

func admissionOf(e *event, p *kernel.Plan) Admission {
	a := Admission{Ref: kernel.Ref(p.Number), Execution: p.ExecutionID, Request: requestOf(e, &p.Agent, &p.Request)}
	a.Target = p.Facts.Resource.Name
	return a
}

// Decision is one admission, as recorded and as reproduced, and what came of it.
type Decision struct {
	Admission
	Recorded   kernel.Effect `json:"recorded"`
	Reproduced kernel.Effect `json:"reproduced"` // empty if the kernel would not decide it
	Reason     kernel.Reason `json:"reason,omitempty"`
	Rules      []string      `json:"rules"`
	Matches    bool          `json:"matches"` // in this step and each later one
	State      kernel.State  `json:"state"`
	Outcome    Outcome       `json:"outcome"`
	// Was is set when late evidence changes an outcome that has been reported.
	// Such an entry amends the earlier one, and has no effects of its own.
	Was Outcome `json:"was,omitempty"`

	closed, overtaken bool
}

func newDecision(e *event, recorded *kernel.Execution, again *kernel.Step) *Decision {
	was := &recorded.Decision
	d := &Decision{Admission: admissionOf(e, recorded.Plan), Recorded: was.Effect, Reason: was.Reason, Rules: was.Rules, Matches: true}
	if again != nil {
		d.Reproduced = again.After.Decision.Effect
	}
	return d
}

// maxWaiting is how many decisions wait behind an open one before they overtake it.
const maxWaiting = 10_000

// rows holds each decision until its outcome is known, and keeps them in order
// as far as flat memory allows.
type rows struct {
	emit    func(*Decision) error
	waiting []*Decision
	open    map[uuid.UUID]*Decision
	first   int64 // the number of the first admission
}

func newRows(emit func(*Decision) error) rows {
	return rows{emit: emit, open: map[uuid.UUID]*Decision{}}
}

func (r *rows) admit(d *Decision) { r.waiting, r.open[d.Execution] = append(r.waiting, d), d }

func (r *rows) update(e *event, s *kernel.Step, matches bool) error {
	plan, outcome := s.After.Plan, outcomeOf(&s.After.Status)
	if s.Before == nil && r.first == 0 {
		r.first = plan.Number
	}
	d := r.open[plan.ExecutionID]
	if d == nil {
		was := outcomeOf(&s.Before.Status)
		if was == outcome || r.first == 0 || plan.Number < r.first {
			return nil
		}
		d = &Decision{Admission: admissionOf(e, plan), Matches: true, Was: was}
		r.admit(d)
	}
	d.State, d.Outcome, d.closed, d.Matches = s.After.State, outcome, s.After.Closed(), d.Matches && matches
	if d.closed {
		delete(r.open, d.Execution)
		if d.overtaken {
			return r.emit(d)
		}
	}
	return r.release()
}

func (r *rows) release() error {
	for len(r.waiting) > 0 && (r.waiting[0].closed || len(r.waiting) > maxWaiting) {
		d := r.waiting[0]
		r.waiting[0], r.waiting = nil, r.waiting[1:]
		if d.overtaken = !d.closed; d.closed {
			if err := r.emit(d); err != nil {
				return err
			}
		}
	}
	return nil
}

// flush reports what is left when the export ends.
func (r *rows) flush() error {
	overtaken := slices.DeleteFunc(slices.Collect(maps.Values(r.open)), func(d *Decision) bool { return !d.overtaken })
	slices.SortFunc(overtaken, func(a, b *Decision) int { return cmp.Compare(a.Seq, b.Seq) })
	for _, d := range slices.Concat(overtaken, r.waiting) {
		if err := r.emit(d); err != nil {
			return err
		}
	}
	return nil
}
