package auditlog

import (
	"bytes"
	"context"
	"fmt"
	"io"

	"github.com/google/uuid"

	"interlock/server/audit"
	"interlock/server/kernel"
)

// eventPage is how many events one query reads. No query outlives its page, so
// a slow reader holds no connection and no snapshot.
const eventPage = 2 * audit.TileWidth

// Export is a range of a log, fixed under a checkpoint and ready to be written.
type Export struct {
	First, Last int64
	// Since is the size of an earlier checkpoint that the file must be comparable with.
	Since int64

	log        *Log
	tenant     uuid.UUID
	checkpoint audit.Checkpoint
}

// Export fixes a range, under a checkpoint that covers all that has committed.
func (l *Log) Export(ctx context.Context, tenant uuid.UUID, r Range) (*Export, error) {
	signed, err := l.Checkpoint(ctx, tenant)
	if err != nil {
		return nil, err
	}
	x := &Export{log: l, tenant: tenant, checkpoint: signed.Checkpoint}
	x.First, x.Last, err = l.resolve(ctx, tenant, r, signed.Size)
	return x, err
}

// Write streams the export. After an error, what it wrote lacks its last line.
func (x *Export) Write(ctx context.Context, out io.Writer) error {
	w, err := x.log.writer(ctx, out, x.tenant, x.checkpoint, audit.Header{Format: audit.ExportFormat, First: x.First, Last: x.Last})
	if err != nil {
		return err
	}
	if err := x.writeOpening(ctx, w); err != nil {
		return fmt.Errorf("read the state before event %d: %w", x.First, err)
	}
	if err := w.Seal(x.Since, x.First-1); err != nil {
		return err
	}
	for done := x.First - 1; done < x.Last; {
		through := min(done+eventPage, x.Last)
		bodies, err := x.log.reads.AuditEventBodies(ctx, x.tenant, done, through)
		if err != nil {
			return fmt.Errorf("read events: %w", err)
		}
		if int64(len(bodies)) != through-done {
			return fmt.Errorf("an event between %d and %d is missing from the database", done+1, through)
		}
		for _, body := range bodies {
			done++
			if err := w.Event(done, body); err != nil {
				return err
			}
		}
	}
	return w.Close()
}

func (l *Log) writer(ctx context.Context, out io.Writer, tenant uuid.UUID, c audit.Checkpoint, h audit.Header) (*audit.Writer, error) {
	return audit.NewWriter(out, l.signer(tenant), audit.NewTree(c.Size, tiles{ctx, l.reads, tenant}), c, h)
}

// Receipt returns a file that proves an execution's events so far.
func (l *Log) Receipt(ctx context.Context, e *kernel.Execution) (string, error) {
	tenant := e.Plan.TenantID
	signed, err := l.Checkpoint(ctx, tenant)
	if err != nil {
		return "", err
	}
	events, err := l.reads.AuditEventListOfExecution(ctx, e.Plan.ExecutionID, signed.Size, tenant)
	if err != nil {
		return "", fmt.Errorf("read the events of %s: %w", e.Ref(), err)
	}
	header := audit.Header{Format: audit.ReceiptFormat, Execution: e.Ref()}
	for _, event := range events {
		header.Seqs = append(header.Seqs, event.Seq)
	}
	var file bytes.Buffer
	w, err := l.writer(ctx, &file, tenant, signed.Checkpoint, header)
	if err != nil {
		return "", err
	}
	if err := w.Seal(); err != nil {
		return "", err
	}
	for _, event := range events {
		if err := w.Event(event.Seq, event.Body); err != nil {
			return "", err
		}
	}
	err = w.Close()
	return file.String(), err
}
