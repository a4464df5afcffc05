package notices

import (
	"context"
	"errors"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"interlock/db"
	"interlock/server/names"
)

// outbox is one channel, during a pass.
type outbox struct {
	*pass
	*db.Channel
	kind   Kind
	storms map[string]*storm
}

// route writes a channel's deliveries: the digests that are due, and the news that it takes.
func (p *pass) route(ctx context.Context, c *db.Channel, news []notice) error {
	o := &outbox{pass: p, Channel: c, kind: p.Kinds[c.Kind]}
	err := o.loadStorms(ctx)
	for i := 0; err == nil && i < len(news); i++ {
		n := &news[i]
		if s := o.storms[stormKey(Limit, n.raises)]; s != nil {
			s.Sent, s.changed = 0, true
		}
		switch {
		case o.kind.Pages && n.closes != "":
			err = o.resolve(ctx, n)
		case o.takes(n):
			err = o.tell(ctx, n)
		}
	}
	if err != nil {
		return err
	}
	return o.saveStorms(ctx)
}

func (o *outbox) takes(n *notice) bool {
	a := &n.Audience
	needed := func(group string) bool { return slices.Contains(a.Groups, group) }
	return slices.Contains(o.Topics, string(n.Topic)) && (n.seq == 0 || n.seq > o.SinceSeq) &&
		(len(o.SpaceIds) == 0 || a.Space == uuid.Nil || slices.Contains(o.SpaceIds, a.Space)) &&
		(len(o.ApproverGroups) == 0 || !a.Request || slices.ContainsFunc(o.ApproverGroups, needed))
}

// tell sends a notice singly, or keeps it for its storm's digest.
func (o *outbox) tell(ctx context.Context, n *notice) error {
	s := o.stormOf(n)
	id, single := s.DigestID, s.Sent < topics[n.Topic].burst
	if single {
		id = names.NewID()
	}
	if o.kind.Pages && n.opens != "" {
		if joined, err := o.q.NoticePageJoinIfNew(ctx, o.ID, n.opens, id); err != nil || joined == 0 {
			return err // It has a page already.
		}
	}
	if s.changed = true; !single {
		s.keep(n, n.Count)
		return nil
	}
	s.Sent++
	s.keep(n, n.Count-1)
	first := n.Message
	first.ID, first.Count = id, 1
	return o.post(ctx, first, &n.Audience)
}

// resolve ends the page that a subject is on, if it was the last. A page that has not gone out yet never does.
func (o *outbox) resolve(ctx context.Context, n *notice) error {
	page, err := o.q.NoticePageLeave(ctx, o.ID, n.closes)
	if errors.Is(err, pgx.ErrNoRows) {
		return nil
	} else if err != nil {
		return err
	}
	if open, err := o.q.NoticePageIsOpen(ctx, page); err != nil || open {
		return err
	}
	for _, s := range o.storms {
		if s.DigestID == page {
			s.empty()
			return nil
		}
	}
	// The trigger may be on its way, or have arrived unacknowledged, so the resolution goes even if this drops it.
	if err := o.q.DeliveryDropIfUnsent(ctx, page); err != nil {
		return err
	}
	m := Message{ID: names.NewID(), Topic: n.Topic, At: o.now, Title: "A page is resolved", Resolves: page}
	if n.Title != "" {
		m.Title += ". " + n.Title
	}
	return o.post(ctx, m, nil)
}

// post stores a message. Each mail address gets its own, so that a bad one stops no other.
func (o *outbox) post(ctx context.Context, m Message, a *audience) error {
	m.Link = o.PublicURL + m.Link
	if !o.kind.Mails {
		return o.store(ctx, &m)
	}
	recipients, err := o.recipients(ctx, a)
	for i := 0; err == nil && i < len(recipients); i++ {
		m.ID, m.To = names.NewID(), recipients[i]
		err = o.store(ctx, &m)
	}
	return err
}

func (o *outbox) recipients(ctx context.Context, a *audience) (approvers []string, err error) {
	if o.MailApprovers && a.Approvers {
		who := db.NoticeListApproversParams{TenantID: o.tenant, SpaceID: a.Space, Asker: a.Asker}
		if !a.Anyone {
			who.Groups = a.Groups
		}
		approvers, err = o.q.NoticeListApprovers(ctx, who)
	}
	return slices.Compact(slices.Sorted(slices.Values(append(approvers, o.Addresses...)))), err
}

func (o *outbox) store(ctx context.Context, m *Message) error {
	encoded, err := json.Marshal(m)
	if err != nil {
		return err
	}
	return o.q.DeliveryCreate(ctx, m.ID, o.ID, encoded)
}
