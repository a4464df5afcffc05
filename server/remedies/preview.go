package remedies

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/google/uuid"

	"interlock/server/fault"
	"interlock/server/identity"
	"interlock/server/kernel"
	"interlock/server/policy"
	"interlock/server/sequencer"
)

const (
	// maxRows is how many executions one preview looks at, newest first.
	maxRows  = 5000
	readPage = 1000
)

// Standing is whether a remedy should take an execution.
type Standing string

// The standings.
const (
	Ready   Standing = "READY"
	Unsure  Standing = "UNSURE" // it is taken only if the person names it
	LeftOut Standing = "LEFT_OUT"
)

// Preview is what a remedy would do.
type Preview struct {
	Rows []*Row
	More bool // older executions match too
}

// Row is one execution in a preview.
type Row struct {
	*kernel.Execution
	Standing Standing
	Why      string
	Request  *kernel.Request // what the remedy would ask for

	earlier []*Row // the same matter's older rows, newest first
}

func (r *Row) mark(standing Standing, format string, args ...any) {
	r.Standing, r.Why = standing, fmt.Sprintf(format, args...)
}

// candidates are the states in which an execution may concern a remedy.
var candidates = map[kernel.Remedy][]kernel.State{
	kernel.Resubmit: {kernel.Denied, kernel.StaleAuthorization, kernel.FailedNotExecuted},
	kernel.Undo:     {kernel.Executed, kernel.FailedEffectUnknown, kernel.DispatchCommitted, kernel.Indeterminate, kernel.FailedNotExecuted, kernel.StaleAuthorization},
}

// Preview says what a remedy would take and what it would leave out. It changes nothing.
func (d Desk) Preview(ctx context.Context, by identity.Principal, scope Scope) (*Preview, error) {
	if scope.Kind == kernel.Undo && scope.Filter.Agent == "" && strings.TrimSpace(scope.Filter.Search) == "" {
		return nil, fault.Invalid("filter", "an undo needs an agent, or a search such as EB-7")
	}
	p, err := d.read(ctx, by, scope)
	if err != nil {
		return nil, err
	}
	bundles, err := d.activeBundles(ctx, by.TenantID)
	if err != nil {
		return nil, err
	}
	if err := checkArguments(bundles, scope.Arguments); err != nil {
		return nil, err
	}
	mayAct, err := d.spacesOf(ctx, by)
	if err != nil {
		return nil, err
	}

	var open []*Row
	for _, r := range newestOfEach(scope.Kind, bundles, p.Rows) {
		space := r.Plan.Agent.SpaceID
		if err = scope.Kind.Allows(r.Execution); err == nil {
			r.Request, err = request(scope.Kind, bundles[space], r.Plan, scope.Arguments)
		}
		switch {
		case !mayAct(space):
			r.mark(LeftOut, "You are not an approver for the space %q.", r.Plan.Agent.Space)
		case err != nil:
			r.mark(LeftOut, "%v", err)
		default:
			open = append(open, r)
		}
	}
	if open, err = d.dropOvertaken(ctx, scope.Kind, bundles, open); err != nil {
		return nil, err
	}
	if scope.Kind == kernel.Undo {
		return p, d.weighUndos(ctx, bundles, open)
	}
	for _, r := range open {
		if reason := r.Decision.Reason; reason == kernel.HumanDenied || reason == kernel.Withdrawn {
			r.mark(Unsure, "%s", r.Explain())
		}
	}
	return p, nil
}

func (d Desk) read(ctx context.Context, by identity.Principal, scope Scope) (*Preview, error) {
	p, filter := &Preview{}, scope.Filter
	filter.States = slices.DeleteFunc(slices.Clone(candidates[scope.Kind]), func(candidate kernel.State) bool {
		asked := func(s kernel.State) bool { return strings.EqualFold(string(s), string(candidate)) }
		return len(scope.Filter.States) > 0 && !slices.ContainsFunc(scope.Filter.States, asked)
	})
	for before, full := scope.before, len(filter.States) > 0; full; {
		page, err := d.Activity.Executions(ctx, by, filter, before, readPage)
		if err != nil {
			return nil, err
		}
		for _, e := range page {
			if before = e.Plan.Number; !scope.Kind.Concerns(e) {
				continue
			}
			if p.More = len(p.Rows) == maxRows; p.More {
				return p, nil
			}
			p.Rows = append(p.Rows, &Row{Execution: e, Standing: Ready})
		}
		full = len(page) == readPage
	}
	return p, nil
}

// checkArguments refuses a name that no action has, or its typo would go unnoticed.
func checkArguments(bundles map[uuid.UUID]*policy.Bundle, given policy.Arguments) error {
	unknown := maps.Clone(given)
	for _, bundle := range bundles {
		for _, action := range bundle.Actions {
			for _, p := range action.Parameters {
				delete(unknown, p.Name)
			}
		}
	}
	if len(unknown) > 0 {
		return fault.Invalid("arguments", "no action has an argument %.80q", slices.Min(slices.Collect(maps.Keys(unknown))))
	}
	return nil
}

// newestOfEach leaves out a row if a newer one is about the same matter: the same action, or its inverse,
// on the same target. So an agent that looped gets one remedy for each target, and not one for each turn.
func newestOfEach(kind kernel.Remedy, bundles map[uuid.UUID]*policy.Bundle, rows []*Row) (newest []*Row) {
	type matter struct {
		resource, agent uuid.UUID
		what            string
	}
	seen := map[matter]*Row{}
	for _, r := range rows {
		plan := r.Plan
		key := matter{plan.Facts.Resource.ID, plan.Agent.ID, fmt.Sprint(plan.Request.Operation, plan.Request.Arguments)}
		if inverse := inverseOf(bundles[plan.Agent.SpaceID], plan.Action); kind == kernel.Undo {
			if key.what = max(plan.Action, inverse); inverse == "" || r.Charge != kernel.Confirmed {
				key.what = r.Ref()
			}
		}
		switch later := seen[key]; {
		case later == nil:
			seen[key], newest = r, append(newest, r)
		case kind == kernel.Undo:
			later.earlier = append(later.earlier, r)
			r.mark(LeftOut, "Its target has been acted on since, by %s.", later.Ref())
		default:
			r.mark(LeftOut, "%s asked for the same.", later.Ref())
		}
	}
	return newest
}

func (d Desk) dropOvertaken(ctx context.Context, kind kernel.Remedy, bundles map[uuid.UUID]*policy.Bundle, rows []*Row) ([]*Row, error) {
	var ids, targets []uuid.UUID
	for _, r := range rows {
		ids, targets = append(ids, r.Plan.ExecutionID), append(targets, r.Plan.Facts.Resource.TargetID)
	}
	since, err := sequencer.Since(ctx, d.Activity.Queries, ids, targets)
	return slices.DeleteFunc(rows, func(r *Row) bool {
		if err := kind.Overtaken(bundles[r.Plan.Agent.SpaceID], r.Plan.Deed(), since[r.Plan.ExecutionID]); err != nil {
			r.mark(LeftOut, "%v", err)
		}
		return r.Standing == LeftOut
	}), err
}

// weighUndos asks what state each target was in before the oldest row about it. Undoing
// an isolation that changed nothing would release a host that someone else meant to hold.
func (d Desk) weighUndos(ctx context.Context, bundles map[uuid.UUID]*policy.Bundle, rows []*Row) error {
	var ids []uuid.UUID
	var actions, inverses []string
	for _, r := range rows {
		plan := r.oldest().Plan
		ids, actions = append(ids, plan.ExecutionID), append(actions, plan.Action)
		inverses = append(inverses, inverseOf(bundles[plan.Agent.SpaceID], plan.Action))
	}
	repeats, err := d.Activity.Queries.ChargeListRepeated(ctx, ids, actions, inverses)
	if err != nil {
		return fmt.Errorf("read earlier charges: %w", err)
	}
	repeated := map[uuid.UUID]int64{}
	for _, r := range repeats {
		repeated[r.ExecutionID] = r.Number
	}
	for _, r := range rows {
		switch first := r.oldest(); {
		case first.Plan.Action != r.Plan.Action:
			r.mark(LeftOut, "It only reversed %s.", first.Ref())
		case first.Dispatch.Already:
			r.mark(LeftOut, "The vendor said that its target was already in that state.")
		case !first.Dispatch.Changed && repeated[first.Plan.ExecutionID] != 0:
			r.mark(LeftOut, "Its target was already in that state, by %s.", kernel.Ref(repeated[first.Plan.ExecutionID]))
		case r.State != kernel.Executed || r.Effect() == kernel.Failed:
			r.mark(Unsure, "%s", r.Explain())
		case !first.Dispatch.Changed:
			r.mark(Unsure, "The provider did not say what state its target was in before.")
		}
	}
	return nil
}

func (r *Row) oldest() *Row {
	if len(r.earlier) == 0 {
		return r
	}
	return r.earlier[len(r.earlier)-1]
}

// choose returns the rows that a person picked, oldest first.
func (p *Preview) choose(only []string) (chosen []*Row, _ error) {
	if len(only) > maxRows {
		return nil, fault.Invalid("only", "must name at most %d executions", maxRows)
	}
	named := map[string]bool{}
	for _, ref := range only {
		named[strings.ToUpper(ref)] = true
	}
	for _, r := range slices.Backward(p.Rows) {
		id := strings.ToUpper(r.Plan.ExecutionID.String())
		picked := only == nil && r.Standing == Ready || named[r.Ref()] || named[id]
		delete(named, r.Ref())
		delete(named, id)
		if picked {
			chosen = append(chosen, r)
		}
	}
	switch {
	case len(named) > 0:
		return nil, fault.Invalid("only", "%.80q is not in the preview", slices.Min(slices.Collect(maps.Keys(named))))
	case len(chosen) == 0:
		return nil, fault.New(fault.InvalidState, "no execution is ready or picked; the preview says why")
	case !slices.ContainsFunc(chosen, func(r *Row) bool { return r.Standing != LeftOut }):
		return nil, fault.New(fault.InvalidState, "%s is left out. %s", chosen[0].Ref(), chosen[0].Why)
	}
	return chosen, nil
}
