package facts

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"interlock/db"
	"interlock/server/audit"
	"interlock/server/fault"
	"interlock/server/identity"
	"interlock/server/kernel"
	"interlock/server/names"
	"interlock/server/policy"
	"interlock/server/sequencer"
	"interlock/server/wire"
)

// IncidentRecorded is the event of an incident being sent, new or again.
const IncidentRecorded audit.Kind = "incident.recorded"

// MaxIncidentTargets is the most that one incident may name.
const MaxIncidentTargets = MaxEntries

// Incident is a trusted incident, whole. It replaces any earlier one with its id.
type Incident struct {
	ID       string          `json:"id"`
	Status   string          `json:"status"` // open, if absent
	Severity string          `json:"severity"`
	Targets  []kernel.Target `json:"targets"`
}

// Coverage is what an incident's targets came to.
type Coverage struct {
	Covered int `json:"covered"` // resources
	// Unmatched is the targets that fit no resource, or several. The incident does not cover them.
	Unmatched []kernel.Target `json:"unmatched"`
}

func (in *Incident) normalize() (err error) {
	if in.ID = strings.TrimSpace(in.ID); in.ID == "" {
		return fault.Invalid("id", "is required")
	}
	if len(in.Targets) > MaxIncidentTargets {
		return fault.Invalid("targets", "must hold at most %d targets", MaxIncidentTargets)
	}
	in.Status = cmp.Or(in.Status, "open")
	err = cmp.Or(wire.Line("id", in.ID, 200), normalizeWord("status", &in.Status, policy.IncidentStatuses), normalizeWord("severity", &in.Severity, policy.IncidentSeverities))
	in.Status, in.Severity = cmp.Or(in.Status, policy.Unknown), cmp.Or(in.Severity, policy.Unknown)
	for i := 0; err == nil && i < len(in.Targets); i++ {
		in.Targets[i], err = in.Targets[i].Normalize(fmt.Sprintf("targets.%d", i))
	}
	return err
}

// PutIncident records an incident, and the resources that it covers now.
func PutIncident(ctx context.Context, d sequencer.Database, by identity.Principal, in Incident) (coverage Coverage, err error) {
	source, err := writer(ctx, d, by, IncidentSource, Entered)
	if err := cmp.Or(err, in.normalize()); err != nil {
		return coverage, err
	}
	var covered []uuid.UUID
	for targets := range slices.Chunk(in.Targets, chunk) {
		found, err := sequencer.FindResources(ctx, d, by.TenantID, targets)
		if err != nil {
			return coverage, err
		}
		for i, fitting := range found {
			ids := oneThing(&source, targets[i], fitting)
			if covered = append(covered, ids...); len(ids) == 0 {
				coverage.Unmatched = append(coverage.Unmatched, targets[i])
			}
		}
	}
	slices.SortFunc(covered, func(a, b uuid.UUID) int { return slices.Compare(a[:], b[:]) })
	covered = slices.Compact(covered)
	coverage.Covered = len(covered)

	return coverage, pgx.BeginFunc(ctx, d, func(tx pgx.Tx) error {
		q := db.New(tx)
		incident, err := q.IncidentPut(ctx, db.IncidentPutParams{
			ID: names.NewID(), TenantID: by.TenantID, Name: in.ID, Status: in.Status, Severity: in.Severity,
			SourceID: source.ID, FreshSeconds: source.FreshSeconds, TakeOver: SourceKind(source.Kind) == ManualSource,
		})
		if errors.Is(err, pgx.ErrNoRows) {
			return fault.New(fault.Forbidden, "id: the incident %q belongs to another source", in.ID)
		}
		if err := cmp.Or(err, q.IncidentUncover(ctx, incident.ID), q.IncidentCover(ctx, incident.ID, covered), q.SourceNoteWrite(ctx, source.ID)); err != nil {
			return fmt.Errorf("store the incident: %w", err)
		}
		return sequencer.Record(ctx, tx, by.TenantID, by.Did(IncidentRecorded, map[string]any{
			"id": in.ID, "status": in.Status, "severity": in.Severity, "source": source.Name, "covered": coverage.Covered,
		}))
	})
}

// oneThing returns the resources that a name fits within the source's scope,
// unless they could be different things.
func oneThing(source *db.Source, target kernel.Target, fitting []kernel.Resource) (ids []uuid.UUID) {
	fitting = slices.DeleteFunc(fitting, func(r kernel.Resource) bool { return !mayDescribe(source, r.Account.ID) })
	if !kernel.OneThing(target, fitting) {
		return nil
	}
	for i := range fitting {
		ids = append(ids, fitting[i].ID)
	}
	return ids
}
