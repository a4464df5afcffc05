package notices

import (
	"cmp"
	"context"
	"log/slog"
	"slices"

	"github.com/go-json-experiment/json"

	"interlock/db"
	"interlock/server/audit"
	"interlock/server/identity"
	"interlock/server/kernel"
	"interlock/server/surges"
	"interlock/server/tenants"
)

// event is one that may be news.
type event struct {
	audit.RawEvent
	admission []byte // the event that holds its execution's plan, if it has one
	count     int    // how many like it it stands for
}

// A teller turns an event into notices, if it is news.
type teller func(*event) ([]notice, error)

// tellers has the kinds that are rare enough to read one by one.
var tellers = map[audit.Kind]teller{
	audit.Kind(kernel.Decide): tellEnding, audit.Kind(kernel.Withdraw): tellEnding,
	audit.Kind(kernel.Expire): tellEnding, audit.Kind(kernel.Use): tellEnding,
	tenants.StopSet: of(tellStop), tenants.StopLifted: of(tellStop),
	surges.Proposed: of(tellSurge), audit.SurgeConfirmed: of(tellSurge), audit.SurgeEnded: of(tellSurge),
	audit.BundleActivated:  of(tellActivation),
	identity.PersonCreated: of(tellPerson), identity.PersonRemoved: of(tellPerson), identity.PersonUpdated: of(tellRevision),
}

// of makes a teller from a function of an event's data.
func of[Data any](tell func(*event, *Data) []notice) teller {
	return func(e *event) ([]notice, error) {
		var data Data
		if err := json.Unmarshal(e.Data, &data); err != nil {
			return nil, err
		}
		return tell(e, &data), nil
	}
}

// readLog returns the news in a span of the log, in order. The database picks
// it out, so no plain denial or success is read here.
func (p *pass) readLog(ctx context.Context, from, to place) (news []notice, err error) {
	if to.seq <= from.seq {
		return nil, nil
	}
	read := func(seq, count int64, body, admission []byte, tell teller) {
		e := &event{admission: admission, count: int(count)}
		var told []notice
		err := json.Unmarshal(body, &e.RawEvent)
		if err == nil {
			if tell == nil {
				tell = tellers[e.Kind]
			}
			told, err = tell(e)
		}
		if err != nil { // To stop here would silence every later notice.
			slog.ErrorContext(ctx, "an event could not be told", "tenant", p.tenant, "seq", seq, "error", err)
		}
		for _, n := range told {
			n.seq, n.At, n.Count = seq, e.At, e.count
			news = append(news, n)
		}
	}

	if p.wanted(Held) || p.wanted(Limit) {
		admissions, err := p.q.NoticeListAdmissions(ctx, p.tenant, from.number, to.number)
		if err != nil {
			return nil, err
		}
		for _, row := range admissions {
			read(row.Seq, row.Count, row.Body, row.Body, tellAdmission)
		}
	}
	if p.wanted(UnknownTarget) {
		refusals, err := p.q.NoticeListUnknownTargets(ctx, p.tenant, from.seq, to.seq)
		if err != nil {
			return nil, err
		}
		for _, row := range refusals {
			read(row.Seq, row.Count, row.Body, nil, of(tellUnknownTarget))
		}
	}
	rare := db.NoticeListEventsParams{TenantID: p.tenant, After: from.seq, Through: to.seq}
	for kind := range tellers {
		rare.Kinds = append(rare.Kinds, string(kind))
	}
	events, err := p.q.NoticeListEvents(ctx, rare)
	for _, row := range events {
		read(row.Seq, 1, row.Body, row.Admission, nil)
	}
	slices.SortStableFunc(news, func(a, b notice) int { return cmp.Compare(a.seq, b.seq) })
	return news, err
}
