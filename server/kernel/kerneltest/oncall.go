package kerneltest

import (
	"fmt"
	"slices"
	"time"

	"github.com/google/uuid"
	"pgregory.net/rapid"

	"interlock/server/kernel"
	"interlock/server/policy"
)

// surge is the kernel's, with the limit as the model knew it then.
type surge struct {
	*kernel.Surge
	limit limit
}

// most returns a limit's maximum now, for a request in a space.
func (w *world) most(l limit, space uuid.UUID) int {
	most := l.most
	for _, s := range w.surges {
		own := l.scope == "space" || l.scope == "agent"
		if s.limit == l && (!own || s.SpaceID == space) && w.now.Sub(s.ConfirmedAt) < time.Duration(s.Seconds)*time.Second {
			most = max(most, s.Max)
		}
	}
	return most
}

// surge has any two people, who may be the same one, raise a limit. Or it ends a surge.
func (w *world) surge(t *rapid.T) {
	if len(w.surges) > 0 && oneIn(t, 3, "end") {
		ended := w.surges[0].Surge
		w.kernel.Lower(func(s *kernel.Surge) bool { return s.ID == ended.ID })
		w.surges, w.history = w.surges[1:], append(w.history, Entry{At: w.now, Lowered: ended})
		return
	}
	space := pick(t, "space", w.spaces...)
	i := rapid.IntRange(0, len(w.limits[space])-1).Draw(t, "limit")
	s := kernel.Surge{
		ID: id(fmt.Sprint("surge", len(w.history))), SpaceID: space, LimitHash: w.kernel.Bundle(space).Limits[i].Hash,
		Max: w.limits[space][i].most + pick(t, "more", 1, 2), Seconds: pick(t, "seconds", 60, 600, 86_400, 86_401), ConfirmedAt: w.now,
		ProposedBy: kernel.Person{ID: pick(t, "proposer", w.people...).ID}, ConfirmedBy: kernel.Person{ID: pick(t, "confirmer", w.people...).ID},
	}
	err := w.kernel.Raise(s)
	if (err == nil) != (s.ProposedBy != s.ConfirmedBy && s.Seconds <= 86_400) {
		t.Fatalf("raising %+v: %v", s, err)
	}
	if err == nil {
		w.surges, w.history = append(w.surges, surge{&s, w.limits[space][i]}), append(w.history, Entry{At: w.now, Raised: &s})
	}
}

func (e *execution) allows(remedy kernel.Remedy) bool {
	if remedy == kernel.Undo {
		return !e.undone && e.State.Final() && e.charge != nil && e.charge.state == kernel.Confirmed
	}
	turnedDown := e.State == kernel.Denied || e.State == kernel.StaleAuthorization || e.State == kernel.FailedNotExecuted && e.origin != nil
	acted := e.charge != nil && e.charge.state == kernel.Confirmed
	return !e.resubmitted && turnedDown && !acted && e.Plan.Path == policy.PathExecute && (e.origin == nil || e.origin.Remedy != kernel.Undo)
}

// remedy has a person resubmit or undo, as the sequencer would.
func (w *world) remedy(t *rapid.T) {
	remedy := pick(t, "remedy", kernel.Undo, kernel.Resubmit)
	original := w.choose(t, func(e *execution) bool { return e.allows(remedy) })
	if original == nil || original.agent.disabled {
		return
	}
	if err := remedy.Allows(original.Execution); (err == nil) != original.allows(remedy) {
		t.Fatalf("%s of %s, which is %s: %v", remedy, original.Ref(), original.State, err)
	} else if err != nil {
		return
	}
	e := &execution{agent: original.agent, host: original.host, operation: original.operation, original: original, origin: &kernel.Origin{
		Remedy: remedy, Original: original.Plan.Deed(), By: kernel.Person{ID: pick(t, "person", w.people...).ID},
	}}
	if remedy == kernel.Undo {
		e.agent, e.operation = &agent{Agent: *kernel.UndoAgent(Tenant, e.agent.Space, e.agent.SpaceID)}, "lift"
		if original.operation == "lift" {
			e.operation = "isolate"
		}
	}
	w.admit(t, e)
}

// since lists what has happened to a remedy's target after its original acted or was asked for.
func (w *world) since(e *execution) (deeds []kernel.Deed) {
	for i := 0; e.original != nil && i < len(w.executions); i++ {
		later, c := w.executions[i], w.executions[i].charge
		if later != e.original && !later.failedUndo() && c != nil && c.state == kernel.Confirmed && c.target == e.host.Resource.TargetID && c.changedAt > e.original.askedAt {
			deeds = append(deeds, later.Plan.Deed())
		}
	}
	return deeds
}

func (e *execution) failedUndo() bool {
	return e.origin != nil && e.origin.Remedy == kernel.Undo && e.Effect() == kernel.Failed
}

// overtaken relies on every action in this world being an isolation or its inverse.
func (w *world) overtaken(e *execution) bool {
	if e.origin == nil {
		return false
	}
	undoes, original := e.origin.Remedy == kernel.Undo, e.original.Plan
	return undoes && w.claimed(e.host.Resource.TargetID) || slices.ContainsFunc(w.since(e), func(later kernel.Deed) bool {
		alike := (later.Action == original.Action) != undoes // It does what the remedy would.
		return later.Resource == e.host.Resource.ID || !alike && (!undoes || later.Agent != original.Agent.ID)
	})
}

// link tells an original of its sequel: once it is resubmitted, or once its undo has been carried out.
func (w *world) link(t *rapid.T, e *execution, s *kernel.Step) {
	if e.origin == nil {
		return
	}
	if sequel := s.Sequel(); sequel != nil {
		_, _ = w.apply(t, e.original, kernel.Command{Kind: kernel.Link, Sequel: sequel})
	}
	o := e.original
	o.resubmitted = o.resubmitted || e.origin.Remedy == kernel.Resubmit
	o.undone = o.undone || e.origin.Remedy == kernel.Undo && slices.Contains(s.Transitions, kernel.Executed)
	if e.failedUndo() && s.Command.Kind == kernel.Follow {
		o.undone = false
	}
	if o.resubmitted != (o.ResubmittedAs != nil) || o.undone != (o.ReversedBy != nil) {
		t.Fatalf("%s is linked to %v and %v after %s became %s", o.Ref(), o.ResubmittedAs, o.ReversedBy, e.Ref(), e.State)
	}
}
