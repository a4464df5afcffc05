package facts

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"reflect"
	"slices"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"interlock/db"
	"interlock/server/audit"
	"interlock/server/fault"
	"interlock/server/identity"
	"interlock/server/names"
	"interlock/server/policy"
	"interlock/server/sequencer"
)

// InventoryImported is the event of an import.
const InventoryImported audit.Kind = "inventory.imported"

// MaxEntries is the most that one import may hold.
const MaxEntries = 500_000

// Batch is one source's word on some of an account's resources.
type Batch struct {
	Account string // by name or id
	Entries []Entry
	// As is the source that an administrator writes through. It defaults to Entered.
	As BuiltIn
	// RetireMissing retires the resources that this source described before and now leaves out.
	RetireMissing bool
	DryRun        bool
	Progress      func(done int) // optional
}

// Summary is what an import did, or would do.
type Summary struct {
	Added     int `json:"added"`
	Changed   int `json:"changed"`
	Unchanged int `json:"unchanged"`
	Retired   int `json:"retired"`
	// Cleared is how many of the changed lose a fact, as they do when a column is left out by mistake.
	Cleared int `json:"cleared,omitzero"`
}

// errDryRun rolls the import back.
var errDryRun = errors.New("dry run")

// Import stores a batch whole, or not at all.
func Import(ctx context.Context, d sequencer.Database, by identity.Principal, b Batch) (summary Summary, err error) {
	source, err := writer(ctx, d, by, InventorySource, cmp.Or(b.As, Entered))
	if err != nil {
		return summary, err
	}
	account, err := names.Account(ctx, db.New(d), by.TenantID, b.Account)
	if err != nil {
		return summary, err
	}
	if !mayDescribe(&source, account.ID) {
		return summary, fault.New(fault.Forbidden, "the account %q is outside the scope of the source %q", account.Name, source.Name)
	}
	listed, err := b.normalize(policy.ResourceType(account.ResourceType))
	if err != nil {
		return summary, err
	}

	err = withInventory(ctx, d, by.TenantID, func(tx pgx.Tx, inv *inventory) error {
		done := 0
		for entries := range slices.Chunk(b.Entries, chunk) {
			if err := inv.put(ctx, account.ID, source.ID, entries, &summary); err != nil {
				return err
			}
			if done += len(entries); b.Progress != nil {
				b.Progress(done)
			}
		}
		if b.RetireMissing {
			missing := func(r *resource) bool { _, kept := listed[r.providerID]; return !kept }
			if err := inv.retire(ctx, account.ID, source.ID, missing); err != nil {
				return err
			}
		}
		if err := inv.q.SourceNoteWrite(ctx, source.ID); err != nil {
			return err
		}
		summary.Retired = len(inv.retired)
		if b.DryRun {
			return cmp.Or(refuseClaimed(ctx, inv.q, inv.retired), errDryRun)
		}
		return inv.record(ctx, tx, by.Did(InventoryImported, map[string]any{"account": account.Name, "source": source.Name, "summary": summary}))
	})
	if errors.Is(err, errDryRun) {
		err = nil
	}
	return summary, err
}

// normalize checks every entry, and returns the position of each provider id.
func (b *Batch) normalize(of policy.ResourceType) (map[string]int, error) {
	switch {
	case len(b.Entries) > MaxEntries:
		return nil, fault.Invalid("resources", "must hold at most %d resources", MaxEntries)
	case len(b.Entries) == 0:
		return nil, fault.Invalid("resources", "must hold at least one resource")
	}
	listed := make(map[string]int, len(b.Entries))
	for i := range b.Entries {
		e := &b.Entries[i]
		err := e.Normalize(of)
		if first, repeated := listed[e.ProviderID]; err == nil && repeated {
			err = fault.Invalid("provider_id", "%q is also at position %d", e.ProviderID, first)
		}
		if err != nil {
			return nil, within(fmt.Sprintf("resources.%d", i), err)
		}
		listed[e.ProviderID] = i
	}
	return listed, nil
}

func (inv *inventory) put(ctx context.Context, account, source uuid.UUID, entries []Entry, summary *Summary) error {
	providerIDs := make([]string, len(entries))
	for i := range entries {
		providerIDs[i] = entries[i].ProviderID
	}
	rows, err := inv.q.ResourceGetByProviderIDs(ctx, providerIDs, account)
	if err != nil {
		return fmt.Errorf("read resources: %w", err)
	}
	stored := make(map[string]*resource, len(rows))
	for _, row := range rows {
		if stored[row.ProviderID], err = decodeResource(db.ResourceListRecordsRow(row)); err != nil {
			return err
		}
	}

	resources := make([]*resource, len(entries))
	for i := range entries {
		r, known := stored[entries[i].ProviderID]
		if !known {
			r = &resource{id: names.NewID(), providerID: entries[i].ProviderID}
		}
		old := r.record(source)
		clears := old != nil && entries[i].omits(&old.Entry)
		switch changed := inv.restate(r, source, entries[i]); {
		case !known:
			summary.Added++
		case changed:
			if summary.Changed++; clears {
				summary.Cleared++
			}
		default:
			summary.Unchanged++
		}
		resources[i] = r
	}
	return inv.store(ctx, account, resources)
}

// restate replaces what a source says of a resource, and reports whether any value differs.
func (inv *inventory) restate(r *resource, source uuid.UUID, e Entry) bool {
	if e.ProviderID = ""; e.ObservedAt.IsZero() || e.ObservedAt.After(inv.now) {
		e.ObservedAt = inv.now
	}
	next := Record{Source: source, Entry: e}
	if e.Version != "" {
		next.VersionAt = e.ObservedAt
	}
	old := r.record(source)
	switch {
	case old == nil:
		r.records = append(r.records, next)
		return true
	case e.ObservedAt.Before(old.ObservedAt):
		return false // It arrived late.
	case e.Version == old.Version:
		// Saying a version again must not make it newer than one that a settlement has since reported.
		next.VersionAt = old.VersionAt
	}
	old.ObservedAt = e.ObservedAt
	changed := !reflect.DeepEqual(old.Entry, e)
	*old = next
	return changed
}

// retire has a source say that some of the resources which it described are gone.
func (inv *inventory) retire(ctx context.Context, account, source uuid.UUID, gone func(*resource) bool) error {
	return inv.rewrite(ctx, account, func(r *resource) bool {
		rec := r.record(source)
		if rec == nil || !gone(r) {
			return false
		}
		rec.Retired = new(true)
		return true
	})
}
