package facts

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"interlock/db"
	"interlock/server/audit"
	"interlock/server/fault"
	"interlock/server/sequencer"
)

// chunk is how many resources are read or written at a time.
const chunk = 2000

// inventory is one transaction on a tenant's resources. Admission goes on
// meanwhile, and sees all of it or none.
type inventory struct {
	q       *db.Queries
	tenant  uuid.UUID
	now     time.Time
	sources map[uuid.UUID]*db.Source
	retired []uuid.UUID // the resources that it has retired
}

// resource is a stored resource, with what each source said of it.
type resource struct {
	id         uuid.UUID
	providerID string
	retiredAt  time.Time
	records    []Record
}

func (r *resource) record(source uuid.UUID) *Record {
	if i := slices.IndexFunc(r.records, func(rec Record) bool { return rec.Source == source }); i >= 0 {
		return &r.records[i]
	}
	return nil
}

func decodeResource(row db.ResourceListRecordsRow) (*resource, error) {
	r := &resource{id: row.ID, providerID: row.ProviderID}
	if row.RetiredAt != nil {
		r.retiredAt = *row.RetiredAt
	}
	if err := json.Unmarshal(row.Records, &r.records); err != nil {
		return nil, fmt.Errorf("decode resource %s: %w", row.ID, err)
	}
	return r, nil
}

func withInventory(ctx context.Context, d sequencer.Database, tenant uuid.UUID, work func(pgx.Tx, *inventory) error) error {
	return pgx.BeginFunc(ctx, d, func(tx pgx.Tx) (err error) {
		inv := &inventory{q: db.New(tx), tenant: tenant, sources: map[uuid.UUID]*db.Source{}}
		if inv.now, err = inv.q.ResourceLockInventory(ctx, tenant); err != nil {
			return fmt.Errorf("lock the inventory: %w", err)
		}
		sources, err := inv.q.SourceListAll(ctx, tenant)
		if err != nil {
			return fmt.Errorf("read sources: %w", err)
		}
		for i := range sources {
			inv.sources[sources[i].ID] = &sources[i]
		}
		return work(tx, inv)
	})
}

// record ends the transaction's work with its event. The tenant's lock is held
// from here to the commit, so no claim can be taken on what was retired.
func (inv *inventory) record(ctx context.Context, tx pgx.Tx, entry audit.Entry) error {
	if err := sequencer.Record(ctx, tx, inv.tenant, entry); err != nil {
		return err
	}
	return refuseClaimed(ctx, inv.q, inv.retired)
}

func refuseClaimed(ctx context.Context, q *db.Queries, resources []uuid.UUID) error {
	if len(resources) == 0 {
		return nil
	}
	claimed, err := q.ResourceFindClaimed(ctx, resources)
	switch {
	case errors.Is(err, pgx.ErrNoRows):
		return nil
	case err != nil:
		return fmt.Errorf("look for claims: %w", err)
	default:
		return claimedFault(claimed.Name, claimed.Number)
	}
}

func claimedFault(name string, execution int64) error {
	return fault.New(fault.InvalidState, "%s cannot be retired or linked while EB-%d on it is unsettled; nothing was changed", name, execution)
}

// rewrite offers each of an account's resources to edit, and stores those for which it returns true.
func (inv *inventory) rewrite(ctx context.Context, account uuid.UUID, edit func(*resource) bool) error {
	for after := ""; ; {
		rows, err := inv.q.ResourceListRecords(ctx, account, after, chunk)
		if err != nil || len(rows) == 0 {
			return err
		}
		var edited []*resource
		for _, row := range rows {
			r, err := decodeResource(row)
			if err != nil {
				return err
			}
			if edit(r) {
				edited = append(edited, r)
			}
		}
		if err := inv.store(ctx, account, edited); err != nil {
			return err
		}
		after = rows[len(rows)-1].ProviderID
	}
}

func (inv *inventory) rewriteAll(ctx context.Context, edit func(*resource) bool) error {
	accounts, err := inv.q.ConfigAccounts(ctx, inv.tenant)
	for i := 0; err == nil && i < len(accounts); i++ {
		err = inv.rewrite(ctx, accounts[i].ID, edit)
	}
	return err
}

// store merges each resource's records and writes the result.
func (inv *inventory) store(ctx context.Context, account uuid.UUID, resources []*resource) error {
	if len(resources) == 0 {
		return nil
	}
	rules, err := Rules(ctx, inv.q, account)
	if err != nil {
		return err
	}
	put := db.ResourcePutManyParams{TenantID: inv.tenant, AccountID: account}
	for _, r := range resources {
		m := merge(r.records, inv.sources, rules)
		switch {
		case !m.gone():
			r.retiredAt = time.Time{}
		case r.retiredAt.IsZero():
			r.retiredAt, inv.retired = inv.now, append(inv.retired, r.id)
		}
		if err := addColumns(&put, r, &m); err != nil {
			return err
		}
	}
	if err := inv.q.ResourcePutMany(ctx, put); err != nil {
		return fmt.Errorf("store resources: %w", err)
	}
	return nil
}

func addColumns(c *db.ResourcePutManyParams, r *resource, m *merged) error {
	records, err := json.Marshal(r.records)
	criticality := int16(-1)
	if m.Criticality != nil {
		criticality = int16(*m.Criticality) // It is from 0 to 4.
	}
	c.IDs = append(c.IDs, r.id)
	c.ProviderIds = append(c.ProviderIds, r.providerID)
	c.Hostnames = append(c.Hostnames, m.Hostname)
	c.Usernames = append(c.Usernames, m.Username)
	c.Roles = append(c.Roles, m.Role)
	c.PrivilegeClasses = append(c.PrivilegeClasses, m.PrivilegeClass)
	c.Environments = append(c.Environments, m.Environment)
	c.Criticalities = append(c.Criticalities, criticality)
	c.Tags = append(c.Tags, strings.Join(m.Tags, "\n"))
	c.Versions = append(c.Versions, m.Version)
	c.VersionAts = append(c.VersionAts, m.versionAt)
	c.SourceIDs = append(c.SourceIDs, strings.Join(uuid.UUIDs(m.sources).Strings(), "\n"))
	c.ObservedAts = append(c.ObservedAts, m.ObservedAt)
	c.FreshUntils = append(c.FreshUntils, m.freshUntil)
	c.RetiredAts = append(c.RetiredAts, r.retiredAt)
	c.Records = append(c.Records, records)
	return err
}
