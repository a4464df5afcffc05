package facts

import (
	"context"
	"fmt"
	"slices"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"interlock/db"
	"interlock/server/audit"
	"interlock/server/fault"
	"interlock/server/identity"
	"interlock/server/policy"
	"interlock/server/sequencer"
)

// InventorySynced is the event of a sync.
const InventorySynced audit.Kind = "inventory.synced"

// Sync stores what an account's vendor listed. Only a whole listing retires
// what it leaves out. Nobody can correct a vendor's record, so one that cannot
// be stored is counted as unusable, and does not stand in the way of the rest.
func Sync(ctx context.Context, d sequencer.Database, account *db.Account, entries []Entry, whole bool) (summary Summary, unusable int, err error) {
	// No name that a person can give has a colon.
	source, err := ensure(ctx, d, &db.Source{
		TenantID: account.TenantID, Name: "sync:" + account.Name, Kind: string(InventorySource), Rank: Exported.rank,
		FreshSeconds: int32(defaultFreshness.Seconds()), AccountIDs: []uuid.UUID{account.ID},
	})
	switch {
	case err != nil:
		return summary, 0, err
	case source.RevokedAt != nil:
		return summary, 0, fault.New(fault.InvalidState, "the source %q was revoked, so this account no longer syncs", source.Name)
	case len(entries) > MaxEntries:
		return summary, 0, fault.New(fault.InvalidState, "the vendor lists more than %d resources, which is the most for one account", MaxEntries)
	}
	usable, listed := sift(entries, policy.ResourceType(account.ResourceType))
	err = withInventory(ctx, d, account.TenantID, func(tx pgx.Tx, inv *inventory) error {
		for some := range slices.Chunk(usable, chunk) {
			if err := inv.put(ctx, account.ID, source.ID, some, &summary); err != nil {
				return err
			}
		}
		if whole {
			if err := inv.retireUnclaimed(ctx, account.ID, source.ID, listed); err != nil {
				return err
			}
		}
		if err := inv.q.SourceNoteWrite(ctx, source.ID); err != nil {
			return err
		}
		summary.Retired = len(inv.retired)
		return inv.record(ctx, tx, identity.System(account.TenantID).Did(InventorySynced, map[string]any{"account": account.Name, "whole": whole, "summary": summary}))
	})
	return summary, len(listed) - len(usable), err
}

// sift keeps each id's first entry, without its name if that is not one.
func sift(entries []Entry, of policy.ResourceType) (usable []Entry, listed map[string]bool) {
	listed = make(map[string]bool, len(entries))
	for _, e := range entries {
		if listed[e.ProviderID] {
			continue
		}
		listed[e.ProviderID] = true
		if named := e; named.Normalize(of) == nil {
			usable = append(usable, named)
		} else if e.Hostname, e.Username = "", ""; e.Normalize(of) == nil {
			usable = append(usable, e)
		}
	}
	return usable, listed
}

// retireUnclaimed leaves a claimed resource for a later sync. Refusing the
// whole sync instead would let one stuck execution turn a fleet stale.
func (inv *inventory) retireUnclaimed(ctx context.Context, account, source uuid.UUID, listed map[string]bool) error {
	claimed, err := inv.q.ResourceListClaimed(ctx, account)
	if err != nil {
		return fmt.Errorf("look for claims: %w", err)
	}
	return inv.retire(ctx, account, source, func(r *resource) bool { return !listed[r.providerID] && !slices.Contains(claimed, r.id) })
}
