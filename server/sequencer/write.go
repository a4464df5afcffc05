package sequencer

import (
	"fmt"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/google/uuid"

	"interlock/db"
	"interlock/server/kernel"
)

// changes is what a batch will write, besides its events.
type changes struct {
	changed     []*row
	charges     []*charge
	newRequests db.RequestInsertManyParams
	versions    map[uuid.UUID]string // by resource
	sends       []uuid.UUID          // an account's id for each send that counts against its rate
	effects     db.EffectInsertManyParams
}

type charge struct {
	*kernel.Charge
	createdSeq             int64 // set if the batch made it
	settledSeq, changedSeq int64
}

// keep takes in a step whose event has just been appended.
func (b *batch) keep(r *row, s *kernel.Step) {
	plan := s.After.Plan
	if s.Before == nil {
		b.Executions = plan.Number
		r.admission, r.firstSeq, b.executions[plan.ExecutionID] = s, b.Seq, r
		if !s.After.State.Final() {
			b.unfinished[plan.Facts.Resource.ID] = append(b.unfinished[plan.Facts.Resource.ID], plan.ExecutionID)
		}
	}
	if r.Execution, r.lastSeq = s.After, b.Seq; !r.changed {
		r.changed, b.changed = true, append(b.changed, r)
	}
	if c := s.Charge(); c != nil {
		b.keepCharge(c, s.Before == nil || s.Before.Charge == "")
	}
	if s.Command.Kind == kernel.Settle && s.After.Effect() == kernel.Pending && !s.Before.State.Final() {
		b.effects.ExecutionIds = append(b.effects.ExecutionIds, plan.ExecutionID)
		b.effects.AccountIDs = append(b.effects.AccountIDs, plan.Facts.Resource.Account.ID)
	}
	// Only while it held the claim is a journal's version known to be the newest.
	if f := s.Command.Finding; f != nil && f.Version != "" && s.Before.Charge == kernel.Unresolved {
		if b.versions == nil {
			b.versions = map[uuid.UUID]string{}
		}
		b.versions[plan.Facts.Resource.ID] = f.Version
	}
}

func (b *batch) keepCharge(entry *kernel.Charge, made bool) {
	c := &charge{}
	if made {
		c.createdSeq = b.Seq
	}
	if i := slices.IndexFunc(b.charges, func(c *charge) bool { return c.Execution == entry.Execution }); i >= 0 {
		c = b.charges[i]
	} else {
		b.charges = append(b.charges, c)
	}
	c.Charge, c.changedSeq = entry, b.Seq
	if entry.State != kernel.Unresolved && c.settledSeq == 0 {
		c.settledSeq = b.Seq
	}
}

// remember ties a request's identity to an execution, for good.
func (b *batch) remember(a *ask, execution uuid.UUID) {
	b.requests[a.identity] = db.Request{Identity: a.identity, Fingerprint: a.fingerprint, ExecutionID: execution}
	n := &b.newRequests
	n.Identities, n.Fingerprints, n.ExecutionIds = append(n.Identities, a.identity), append(n.Fingerprints, a.fingerprint), append(n.ExecutionIds, execution)
}

// commit writes everything, as arrays, in one round trip. It calls meanwhile once that is on its way.
func (b *batch) commit(meanwhile func()) error {
	p := db.NewPipeline(b.conn)
	if err := b.writeExecutions(p); err != nil {
		return err
	}
	if err := b.writeCharges(p); err != nil {
		return err
	}
	if len(b.newRequests.Identities) > 0 {
		p.RequestInsertMany(b.ctx, []db.RequestInsertManyParams{b.newRequests})
	}
	if len(b.versions) > 0 {
		put := db.ResourceVersionPutManyParams{At: b.Now}
		for resource, version := range b.versions {
			put.ResourceIds, put.Versions = append(put.ResourceIds, resource), append(put.Versions, version)
		}
		p.ResourceVersionPutMany(b.ctx, []db.ResourceVersionPutManyParams{put})
	}
	if len(b.sends) > 0 {
		p.SendInsertMany(b.ctx, []db.SendInsertManyParams{{AccountIDs: b.sends, At: b.Now}})
	}
	if b.effects.Since = b.Now; len(b.effects.ExecutionIds) > 0 {
		p.EffectInsertMany(b.ctx, []db.EffectInsertManyParams{b.effects})
	}
	b.write(b.ctx, p)
	p.Commit()
	if err := p.Send(b.ctx, meanwhile); err != nil {
		return fmt.Errorf("commit a batch: %w", err)
	}
	return nil
}

// statusColumns is the changing part of some executions, as parallel arrays.
type statusColumns db.ExecutionUpdateManyParams

func (c *statusColumns) add(r *row) error {
	status, err := json.Marshal(&r.Status)
	if err != nil {
		return fmt.Errorf("encode %s: %w", r.Ref(), err)
	}
	var approval kernel.ApprovalState
	if r.Approval != nil {
		approval = r.Approval.State
	}
	c.IDs = append(c.IDs, r.Plan.ExecutionID)
	c.LastSeqs = append(c.LastSeqs, r.lastSeq)
	c.States = append(c.States, string(r.State))
	c.ApprovalStates = append(c.ApprovalStates, string(approval))
	c.Attentions = append(c.Attentions, string(r.Attention))
	c.DueAts = append(c.DueAts, r.DueAt())
	c.Statuses = append(c.Statuses, status)
	return nil
}

func (b *batch) writeExecutions(p *db.Pipeline) error {
	made, updated := statusColumns{}, statusColumns{At: b.Now}
	insert := db.ExecutionInsertManyParams{TenantID: b.tenant, At: b.Now}
	for _, r := range b.changed {
		columns := &updated
		if r.firstSeq != 0 {
			columns = &made
			addPlanColumns(&insert, r)
		}
		if err := columns.add(r); err != nil {
			return err
		}
	}
	if len(updated.IDs) > 0 {
		p.ExecutionUpdateMany(b.ctx, []db.ExecutionUpdateManyParams{db.ExecutionUpdateManyParams(updated)})
	}
	if len(made.IDs) > 0 {
		insert.IDs, insert.LastSeqs, insert.States, insert.ApprovalStates = made.IDs, made.LastSeqs, made.States, made.ApprovalStates
		insert.Attentions, insert.DueAts, insert.Statuses = made.Attentions, made.DueAts, made.Statuses
		p.ExecutionInsertMany(b.ctx, []db.ExecutionInsertManyParams{insert})
	}
	return nil
}

func addPlanColumns(c *db.ExecutionInsertManyParams, r *row) {
	plan, approval := r.Plan, uuid.Nil
	if r.Approval != nil {
		approval = r.Approval.ID
	}
	c.Numbers = append(c.Numbers, plan.Number)
	c.FirstSeqs = append(c.FirstSeqs, r.firstSeq)
	c.SpaceIds = append(c.SpaceIds, plan.Agent.SpaceID)
	c.AgentIDs = append(c.AgentIDs, plan.Agent.ID)
	c.ResourceIds = append(c.ResourceIds, plan.Facts.Resource.ID)
	c.Actions = append(c.Actions, plan.Action)
	c.Paths = append(c.Paths, string(plan.Path))
	c.Targets = append(c.Targets, plan.Facts.Resource.Name)
	c.Labels = append(c.Labels, plan.Request.Label())
	c.Rules = append(c.Rules, r.Decision.Chief())
	c.ApprovalIds = append(c.ApprovalIds, approval)
}

// chargeColumns is the changing part of some charges, as parallel arrays.
type chargeColumns db.ChargeUpdateManyParams

func (c *chargeColumns) add(of *charge) {
	c.IDs = append(c.IDs, of.Execution)
	c.States = append(c.States, string(of.State))
	c.ConfirmedAts = append(c.ConfirmedAts, of.ConfirmedAt)
	c.SettledSeqs = append(c.SettledSeqs, of.settledSeq)
	c.ChangedSeqs = append(c.ChangedSeqs, of.changedSeq)
}

func (b *batch) writeCharges(p *db.Pipeline) error {
	var made, updated chargeColumns
	insert := db.ChargeInsertManyParams{TenantID: b.tenant, At: b.Now}
	for _, c := range b.charges {
		if c.createdSeq == 0 {
			updated.add(c)
			continue
		}
		profile, err := json.Marshal(c.Profile)
		if err != nil {
			return fmt.Errorf("encode a charge: %w", err)
		}
		made.add(c)
		insert.TargetIds, insert.CreatedSeqs = append(insert.TargetIds, c.Target), append(insert.CreatedSeqs, c.createdSeq)
		insert.Profiles = append(insert.Profiles, profile)
	}
	if len(updated.IDs) > 0 {
		p.ChargeUpdateMany(b.ctx, []db.ChargeUpdateManyParams{db.ChargeUpdateManyParams(updated)})
	}
	if len(made.IDs) > 0 {
		insert.IDs, insert.States, insert.ConfirmedAts = made.IDs, made.States, made.ConfirmedAts
		insert.SettledSeqs, insert.ChangedSeqs = made.SettledSeqs, made.ChangedSeqs
		p.ChargeInsertMany(b.ctx, []db.ChargeInsertManyParams{insert})
	}
	return nil
}
