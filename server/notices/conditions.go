package notices

import (
	"context"
	"fmt"
	"maps"
	"math"
	"net/url"
	"slices"

	"github.com/google/uuid"

	"interlock/server/facts"
	"interlock/server/kernel"
	"interlock/server/sequencer"
)

// maxBegun bounds the work of one check. The rest wait for the next.
const maxBegun = 1000

// condition is something that is so now, and that time or a common event made
// so. It is told once, when it is first seen.
type condition struct {
	key  string
	tell func() (notice, error) // nil if it is too soon to
}

// checkConditions tells of those that have begun, and closes those that have ended.
func (p *pass) checkConditions(ctx context.Context) (news []notice, err error) {
	standing, err := p.standing(ctx)
	if err != nil {
		return nil, err
	}
	told, err := p.q.NoticeConditionList(ctx, p.tenant)
	if err != nil {
		return nil, err
	}
	gone := make(map[string]bool, len(told))
	for _, key := range told {
		gone[key] = true
	}
	var begun []string
	for _, c := range standing {
		if gone[c.key] || c.tell == nil || len(begun) == maxBegun {
			delete(gone, c.key)
			continue
		}
		n, err := c.tell()
		if err != nil {
			return nil, err
		}
		if n.At, n.Count = p.now, 1; n.opens == "" {
			n.opens = c.key
		}
		news, begun = append(news, n), append(begun, c.key)
	}
	ended := slices.Sorted(maps.Keys(gone))
	for _, key := range ended {
		news = append(news, notice{closes: key})
	}
	if len(news) == 0 {
		return nil, nil
	}
	return news, p.q.NoticeConditionChangeMany(ctx, p.tenant, begun, ended)
}

func (p *pass) standing(ctx context.Context) (all []condition, err error) {
	for _, check := range []struct {
		topic Topic
		find  func(context.Context) ([]condition, error)
	}{{Halfway, p.halfway}, {Attention, p.attention}, {Source, p.staleSources}, {Source, p.failedSyncs}, {Token, p.expiringTokens}} {
		if !p.wanted(check.topic) {
			continue
		}
		found, err := check.find(ctx)
		if err != nil {
			return nil, fmt.Errorf("check %s: %w", check.topic, err)
		}
		all = append(all, found...)
	}
	return all, nil
}

// ofExecution puts off reading an execution until it is known to be news.
func (p *pass) ofExecution(ctx context.Context, id uuid.UUID, tell func(*kernel.Execution) notice) func() (notice, error) {
	return func() (notice, error) {
		row, err := p.q.ExecutionLoad(ctx, id)
		if err != nil {
			return notice{}, err
		}
		x, err := sequencer.DecodeExecution(row.Admission, row.Status)
		if err != nil {
			return notice{}, err
		}
		return tell(x), nil
	}
}

func (p *pass) halfway(ctx context.Context) (found []condition, err error) {
	ids, err := p.q.NoticeListHalfway(ctx, p.tenant)
	for _, id := range ids {
		found = append(found, condition{"halfway:" + id.String(), p.ofExecution(ctx, id, func(x *kernel.Execution) notice {
			return waiting(Halfway, x, "still needs approval, and half its time is gone")
		})})
	}
	return found, err
}

func (p *pass) attention(ctx context.Context) (found []condition, err error) {
	rows, err := p.q.NoticeListAttention(ctx, p.tenant)
	for _, row := range rows {
		c := condition{key: "attention:" + row.ID.String() + ":" + row.Attention}
		if row.Lasting {
			c.tell = p.ofExecution(ctx, row.ID, func(x *kernel.Execution) notice {
				n := about(Attention, x, "needs attention")
				n.Summary = "/activity?state=attention"
				return n
			})
		}
		found = append(found, c)
	}
	return found, err
}

func known(key string, n notice) condition {
	return condition{key, func() (notice, error) { return n, nil }}
}

func (p *pass) staleSources(ctx context.Context) (found []condition, err error) {
	sources, err := facts.ListSources(ctx, p.q, p.tenant, "", math.MaxInt32)
	for i := range sources {
		if s := &sources[i]; s.Stale {
			found = append(found, known("stale:"+s.ID.String(), notice{Summary: "/signals", Message: Message{
				Topic: Source, Title: "The source " + s.Name + " is stale", Link: "/signals?open=" + url.PathEscape(s.Name),
				Text: "Requests that need its facts may be refused until it writes again.", Fields: []Field{{"Last wrote", moment(*s.LastWroteAt)}},
			}}))
		}
	}
	return found, err
}

func (p *pass) failedSyncs(ctx context.Context) (found []condition, err error) {
	rows, err := p.q.NoticeListFailedSyncs(ctx, p.tenant)
	for _, row := range rows {
		found = append(found, known("sync:"+row.ID.String(), notice{Summary: "/connections", like: "sync", Message: Message{
			Topic: Source, Title: "The inventory sync of " + row.Name + " failed", Link: "/connections?open=" + url.PathEscape(row.Name),
			Fields: fields(Field{"Cause", quote(row.Problem)}),
		}}))
	}
	return found, err
}

func (p *pass) expiringTokens(ctx context.Context) (found []condition, err error) {
	rows, err := p.q.NoticeListExpiringTokens(ctx, p.tenant)
	for _, t := range rows {
		n := notice{Summary: "/agents", Message: Message{
			Topic: Token, Title: "A token of " + named(t.Holder) + " expires on " + moment(t.ExpiresAt), Text: "Rotate it before then.",
			Link: "/settings?tab=account", Fields: fields(Field{"Kind", t.Kind}, Field{"Label", quote(t.Label)}), IDs: map[string]string{"token_id": t.ID.String()},
		}}
		switch {
		case t.SpaceID != nil:
			n.Link, n.Audience.Space = "/agents?open="+url.PathEscape(t.Holder), *t.SpaceID
		case t.Kind == "source":
			n.Link = "/signals?open=" + url.PathEscape(t.Holder)
		}
		found = append(found, known("token:"+t.ID.String(), n))
	}
	return found, err
}
