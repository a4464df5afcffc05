package facts

import (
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
	"interlock/server/sequencer"
)

// The events of changes to single resources, and to all of one source's.
const (
	ResourceRetired  audit.Kind = "resource.retired"
	ResourceRestored audit.Kind = "resource.restored"
	ResourcesLinked  audit.Kind = "resource.linked"
	ResourceUnlinked audit.Kind = "resource.unlinked"
	SourceForgotten  audit.Kind = "source.forgotten"
)

func (inv *inventory) get(ctx context.Context, id uuid.UUID) (db.Resource, error) {
	row, err := inv.q.ResourceGet(ctx, inv.tenant, id)
	if errors.Is(err, pgx.ErrNoRows) {
		return row, names.Missing("resource", id.String())
	}
	return row, err
}

// SetRetired retires a resource, so that no name finds it, or restores it. A
// person's word outranks every feed's.
func SetRetired(ctx context.Context, d sequencer.Database, by identity.Principal, id uuid.UUID, retired bool) error {
	source, err := Entered.source(ctx, d, by.TenantID)
	if err != nil {
		return err
	}
	return withInventory(ctx, d, by.TenantID, func(tx pgx.Tx, inv *inventory) error {
		row, err := inv.get(ctx, id)
		if err != nil {
			return err
		}
		r, err := decodeResource(db.ResourceListRecordsRow{ID: id, ProviderID: row.ProviderID, RetiredAt: row.RetiredAt, Records: row.Records})
		if err != nil {
			return err
		}
		inv.setRetired(r, source.ID, retired)
		if err := inv.store(ctx, row.AccountID, []*resource{r}); err != nil {
			return err
		}
		kind := ResourceRestored
		if retired {
			kind = ResourceRetired
		}
		return inv.record(ctx, tx, by.Did(kind, map[string]any{"resource": id, "account": row.AccountID, "provider_id": row.ProviderID}))
	})
}

// setRetired takes back a person's earlier word, and speaks again only if it
// must. Otherwise undoing a mistake would stop every feed from ever retiring the resource.
func (inv *inventory) setRetired(r *resource, manual uuid.UUID, retired bool) {
	if own := r.record(manual); own != nil && own.Retired != nil {
		if own.Retired = nil; reflect.DeepEqual(own.Entry, Entry{ObservedAt: own.ObservedAt}) {
			r.records = slices.DeleteFunc(r.records, func(rec Record) bool { return rec.Source == manual })
		}
	}
	if m := merge(r.records, inv.sources, nil); !retired && !m.gone() {
		return
	}
	if r.record(manual) == nil {
		inv.restate(r, manual, Entry{})
	}
	r.record(manual).Retired = &retired
}

// Link says that resources in different accounts are one real thing. From then
// on they share a claim, incidents and signals, and limits count them once.
func Link(ctx context.Context, d sequencer.Database, by identity.Principal, ids []uuid.UUID) error {
	if len(ids) < 2 || len(ids) > names.MaxSet {
		return fault.Invalid("resources", "must name from 2 to %d resources", names.MaxSet)
	}
	return withInventory(ctx, d, by.TenantID, func(tx pgx.Tx, inv *inventory) error {
		var target uuid.UUID
		var members, accounts []uuid.UUID
		for _, id := range ids {
			row, linked, err := inv.linked(ctx, id)
			if err != nil {
				return err
			}
			if target == uuid.Nil {
				target = row.TargetID
			}
			for _, member := range linked {
				switch {
				case slices.Contains(members, member.ID):
				case member.RetiredAt == nil && slices.Contains(accounts, member.AccountID):
					return fault.Invalid("resources", "two of them are in one account, so they are different things; retire the one that is gone")
				case member.RetiredAt == nil:
					accounts = append(accounts, member.AccountID)
					fallthrough
				default:
					members = append(members, member.ID)
				}
			}
		}
		return inv.retarget(ctx, tx, members, target, by.Did(ResourcesLinked, map[string]any{"target": target, "resources": members}))
	})
}

// Unlink gives a resource a target of its own again.
func Unlink(ctx context.Context, d sequencer.Database, by identity.Principal, id uuid.UUID) error {
	return withInventory(ctx, d, by.TenantID, func(tx pgx.Tx, inv *inventory) error {
		_, linked, err := inv.linked(ctx, id)
		if err != nil || len(linked) < 2 {
			return err
		}
		target := names.NewID()
		return inv.retarget(ctx, tx, []uuid.UUID{id}, target, by.Did(ResourceUnlinked, map[string]any{"target": target, "resource": id}))
	})
}

func (inv *inventory) linked(ctx context.Context, id uuid.UUID) (db.Resource, []db.ResourceListByTargetRow, error) {
	row, err := inv.get(ctx, id)
	if err != nil {
		return row, nil, err
	}
	linked, err := inv.q.ResourceListByTarget(ctx, row.TargetID)
	return row, linked, err
}

// retarget takes the tenant's lock first, so that it sees every claim on the old targets.
func (inv *inventory) retarget(ctx context.Context, tx pgx.Tx, ids []uuid.UUID, target uuid.UUID, entry audit.Entry) error {
	if err := sequencer.Record(ctx, tx, inv.tenant, entry); err != nil {
		return err
	}
	if err := refuseClaimed(ctx, inv.q, ids); err != nil {
		return err
	}
	if err := inv.q.ResourceSetTarget(ctx, target, ids); err != nil {
		return fmt.Errorf("link resources: %w", err)
	}
	return nil
}

// ForgetSource drops all that an inventory source has said, so that its
// resources rest on their other sources. Those that have none are retired.
func ForgetSource(ctx context.Context, d sequencer.Database, by identity.Principal, ref string) (forgotten int, err error) {
	err = withInventory(ctx, d, by.TenantID, func(tx pgx.Tx, inv *inventory) error {
		source, err := FindSource(ctx, inv.q, by.TenantID, ref)
		if err != nil {
			return err
		}
		err = inv.rewriteAll(ctx, func(r *resource) bool {
			before := len(r.records)
			r.records = slices.DeleteFunc(r.records, func(rec Record) bool { return rec.Source == source.ID })
			forgotten += before - len(r.records)
			return len(r.records) < before
		})
		if err != nil {
			return err
		}
		return inv.record(ctx, tx, by.Did(SourceForgotten, map[string]any{"source": source.Name, "resources": forgotten, "retired": len(inv.retired)}))
	})
	return forgotten, err
}
