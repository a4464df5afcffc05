package sequencer

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/google/uuid"

	"interlock/db"
	"interlock/server/kernel"
)

// lockAndRead takes the tenant's lock and reads what the jobs need. New
// requests and settlements take one round trip; re-sends and signals take more.
func (b *batch) lockAndRead(jobs []*job) error {
	var (
		lookups    []*lookup
		identities []uuid.UUID
		named      []uuid.UUID
		known      = map[uuid.UUID]*kernel.Execution{}
	)
	for _, j := range jobs {
		if j.ask != nil {
			j.ask.lookup = lookupOf(j.ask.request.Target, j.ask.request.Claims.IncidentID)
			lookups, identities = append(lookups, j.ask.lookup), append(identities, j.ask.identity)
		} else if j.execution != uuid.Nil {
			named, known[j.execution] = append(named, j.execution), j.known
		}
	}

	p := db.NewPipeline(b.conn)
	p.Begin()
	err := send(b.ctx, p,
		b.lock(b.ctx, p),
		b.catchUp(b.ctx, p, b.tenant),
		b.readRequests(p, identities),
		readResources(b.ctx, p, b.tenant, lookups),
		b.readExecutions(p, named, known),
	)
	if err != nil {
		return err
	}
	if b.behind {
		return errBehind
	}
	if b.version != b.ConfigVersion {
		if err := b.reconfigure(b.ctx, db.New(b.conn), b.tenant); err != nil {
			return err
		}
	}
	if b.Now.Before(b.latest) {
		b.Now = b.latest
	}
	b.latest = b.Now
	return b.readRelated(jobs)
}

// readRelated reads what only the first round trip could name: the executions
// that requests may repeat or join, and signals about the resources found.
func (b *batch) readRelated(jobs []*job) error {
	var wanted []uuid.UUID
	var signalled []*lookup
	for _, j := range jobs {
		if j.ask == nil {
			continue
		}
		if known, ok := b.requests[j.ask.identity]; ok {
			wanted = append(wanted, known.ExecutionID)
			continue
		}
		for i := range j.ask.lookup.rows {
			wanted = append(wanted, j.ask.lookup.rows[i].Unfinished...)
		}
		if agent, err := b.asker(j.ask); err == nil && b.wantSignals(j.ask.lookup, agent, j.ask.request.Operation) {
			signalled = append(signalled, j.ask.lookup)
		}
	}
	if len(wanted) > 0 {
		p := db.NewPipeline(b.conn)
		if err := send(b.ctx, p, b.readExecutions(p, wanted, nil)); err != nil {
			return err
		}
	}
	return b.readSignals(signalled)
}

// send makes one round trip, and gives each reader its results in turn.
func send(ctx context.Context, p *db.Pipeline, readers ...func() error) error {
	var readErr error
	err := p.Send(ctx, func() {
		for _, read := range readers {
			if read != nil && readErr == nil {
				readErr = read()
			}
		}
	})
	if err := cmp.Or(err, readErr); err != nil {
		return fmt.Errorf("read: %w", err)
	}
	return nil
}

func (b *batch) readRequests(p *db.Pipeline, identities []uuid.UUID) func() error {
	if len(identities) == 0 {
		return nil
	}
	known := p.RequestGetMany(b.ctx, [][]uuid.UUID{identities})
	return func() error {
		rows, err := only(known.Query)
		for _, r := range rows {
			b.requests[r.Identity] = r
		}
		return err
	}
}

func (b *batch) readExecutions(p *db.Pipeline, ids []uuid.UUID, known map[uuid.UUID]*kernel.Execution) func() error {
	if len(ids) == 0 {
		return nil
	}
	unknown := slices.DeleteFunc(slices.Clone(ids), func(id uuid.UUID) bool { return known[id] != nil })
	stored := p.ExecutionLoadMany(b.ctx, []db.ExecutionLoadManyParams{{IDs: ids, Unknown: unknown}})
	return func() error {
		rows, err := only(stored.Query)
		for _, r := range rows {
			if err != nil || r.TenantID != b.tenant {
				continue
			}
			loaded := &row{lastSeq: r.LastSeq}
			if b.executions[r.ID] = loaded; known[r.ID] != nil {
				loaded.Execution, err = withStatus(known[r.ID], r.Status)
			} else {
				loaded.Execution, err = DecodeExecution(r.Admission, r.Status)
			}
		}
		return err
	}
}
