package sequencer

import (
	"errors"
	"time"

	"github.com/google/uuid"

	"interlock/db"
	"interlock/server/fault"
	"interlock/server/kernel"
)

// pace is an account's recent sends, read once a batch and kept up as the batch adds to them.
type pace struct {
	db.SendCountRow
	account *db.Account
	queued  int64 // approved requests that wait for it, and that no stop holds
}

// paceOf returns nil for an account that has no send rate.
func (b *batch) paceOf(plan *kernel.Plan) *pace {
	account := b.accounts[plan.Facts.Resource.Account.ID]
	if account.SendsPerMinute == 0 && account.SendsPerHour == 0 {
		return nil
	}
	p := b.paces[account.ID]
	if p == nil {
		p, b.failure = b.readPace(account)
		if b.paces == nil {
			b.paces = map[uuid.UUID]*pace{}
		}
		b.paces[account.ID] = p
	}
	return p
}

func (b *batch) readPace(account *db.Account) (*pace, error) {
	sent, sentErr := db.New(b.conn).SendCount(b.ctx, b.Now, account.ID)
	queued, queuedErr := db.New(b.conn).SendCountQueued(b.ctx, account.ID)
	p := &pace{SendCountRow: sent, account: account}
	for _, some := range queued {
		if b.stop(&kernel.Agent{ID: some.AgentID, SpaceID: some.SpaceID}, some.Action) == nil {
			p.queued += some.Count
		}
	}
	return p, errors.Join(b.failure, sentErr, queuedErr)
}

// wait returns how long it is until one more send could fit behind so many others.
func (p *pace) wait(now time.Time, ahead int64) (wait time.Duration) {
	if p == nil {
		return 0
	}
	if most := int64(p.account.SendsPerMinute); most > 0 && p.LastMinute+ahead >= most {
		wait = p.FirstOfMinute.Add(time.Minute).Sub(now)
	}
	if most := int64(p.account.SendsPerHour); most > 0 && p.LastHour+ahead >= most {
		wait = p.FirstOfHour.Add(time.Hour).Sub(now)
	}
	return wait
}

// affordSend counts a dispatch against its account's send rate. A new request
// leaves room for those that people have approved, or a busy agent could starve them.
func (b *batch) affordSend(s *kernel.Step) error {
	p := b.paceOf(s.After.Plan)
	if p == nil || b.failure != nil {
		return b.failure
	}
	var ahead int64
	if s.Before == nil {
		ahead = p.queued
	}
	if wait := p.wait(b.Now, ahead); wait > 0 {
		refusal := fault.New(fault.Busy, "the account %q is at its send rate; send this request again later", p.account.Name)
		refusal.RetryAfter = wait
		return refusal
	}
	p.LastMinute, p.LastHour = p.LastMinute+1, p.LastHour+1
	b.sends = append(b.sends, p.account.ID)
	return nil
}
