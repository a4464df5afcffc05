package facts

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/google/uuid"

	"interlock/db"
	"interlock/server/fault"
	"interlock/server/kernel"
	"interlock/server/names"
	"interlock/server/sequencer"
)

// StoredSignal is a signal as people see it, without its attributes.
type StoredSignal db.SignalPageRow

// SignalFilter narrows a list of signals. A resource or a host brings in the resources linked to it.
type SignalFilter struct {
	Source   string // by name or id
	Resource string // by id
	Host     string // a hostname, its first label, a username or a provider id
}

// SignalPlace is a signal's place in a list.
type SignalPlace struct {
	ReceivedAt time.Time
	ID         int64
}

// Place returns where the signal stands.
func (s StoredSignal) Place() SignalPlace { return SignalPlace{s.ReceivedAt, s.ID} }

var endOfTime = time.Date(9999, 1, 1, 0, 0, 0, 0, time.UTC)

// ListSignals returns a page of signals, the last received first. The zero place starts the list.
func ListSignals(ctx context.Context, conn db.DBTX, tenant uuid.UUID, filter SignalFilter, before SignalPlace, size int32) (page []StoredSignal, err error) {
	q := db.New(conn)
	which := db.SignalPageParams{TenantID: tenant, Before: cmp.Or(before.ReceivedAt, endOfTime), BeforeID: before.ID, Size: size}
	if filter.Source != "" {
		source, err := FindSource(ctx, q, tenant, filter.Source)
		if err != nil {
			return nil, err
		}
		which.SourceID = &source.ID
	}
	if filter.Resource == "" && filter.Host == "" {
		rows, err := q.SignalPage(ctx, which)
		for _, row := range rows {
			page = append(page, StoredSignal(row))
		}
		return page, err
	}
	targets, err := filter.targets(ctx, conn, tenant)
	if err != nil {
		return nil, err
	}
	rows, err := q.SignalPageByTargets(ctx, db.SignalPageByTargetsParams{
		TenantID: tenant, Targets: targets, SourceID: which.SourceID, Before: which.Before, BeforeID: which.BeforeID, Size: size,
	})
	for _, row := range rows {
		page = append(page, StoredSignal(row))
	}
	return page, err
}

func (f SignalFilter) targets(ctx context.Context, conn db.DBTX, tenant uuid.UUID) (targets []uuid.UUID, err error) {
	if f.Resource != "" {
		if f.Host != "" {
			return nil, fault.Invalid("host", "cannot be given together with resource")
		}
		id, err := uuid.Parse(f.Resource)
		if err != nil {
			return nil, names.Missing("resource", f.Resource)
		}
		row, err := (&inventory{q: db.New(conn), tenant: tenant}).get(ctx, id)
		return []uuid.UUID{row.TargetID}, err
	}
	var readings []kernel.Target
	for _, kind := range []kernel.TargetKind{kernel.ByHostname, kernel.ByUsername, kernel.ByProviderID} {
		if name, err := kind.Normalize("host", strings.TrimSpace(f.Host)); err == nil {
			readings = append(readings, kernel.Target{Kind: kind, Value: name})
		}
	}
	if len(readings) == 0 {
		return nil, fault.Invalid("host", "must be a hostname, a username or a provider id")
	}
	found, err := sequencer.FindResources(ctx, conn, tenant, readings)
	if err != nil {
		return nil, fmt.Errorf("find the host: %w", err)
	}
	for _, fitting := range found {
		for i := range fitting {
			targets = append(targets, fitting[i].TargetID)
		}
	}
	return targets, nil
}
