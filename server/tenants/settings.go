package tenants

import (
	"context"
	"time"

	"interlock/db"
	"interlock/server/audit"
	"interlock/server/fault"
	"interlock/server/identity"
	"interlock/server/sequencer"
)

// SettingsChange holds the settings to change. A nil one stays as it is.
type SettingsChange struct {
	ApprovalSeconds     *int `json:"approval_seconds,omitzero"`
	SendSeconds         *int `json:"send_seconds,omitzero"`
	ActSeconds          *int `json:"act_seconds,omitzero"`
	ReportSeconds       *int `json:"report_seconds,omitzero"`
	MaxPendingApprovals *int `json:"max_pending_approvals,omitzero"`
	MaxOpenGrants       *int `json:"max_open_grants,omitzero"`
}

// UpdateSettings changes deadlines and caps for the requests that come after it.
func UpdateSettings(ctx context.Context, d sequencer.Database, by identity.Principal, change SettingsChange) (tenant db.Tenant, err error) {
	err = sequencer.Change(ctx, d, by.TenantID, func(q *db.Queries, _ time.Time) (audit.Entry, error) {
		if tenant, err = q.TenantGet(ctx, by.TenantID); err != nil || change == (SettingsChange{}) {
			return audit.Entry{}, err
		}
		if err := change.apply(&tenant); err != nil {
			return audit.Entry{}, err
		}
		tenant, err = q.TenantSetSettings(ctx, db.TenantSetSettingsParams{
			ID: tenant.ID, ApprovalSeconds: tenant.ApprovalSeconds, SendSeconds: tenant.SendSeconds,
			ActSeconds: tenant.ActSeconds, ReportSeconds: tenant.ReportSeconds,
			MaxPendingApprovals: tenant.MaxPendingApprovals, MaxOpenGrants: tenant.MaxOpenGrants,
		})
		return by.Did(SettingsUpdated, change), err
	})
	return tenant, err
}

func (c SettingsChange) apply(t *db.Tenant) error {
	const day = 24 * 60 * 60
	for _, setting := range []struct {
		field  string
		wanted *int
		stored *int32
		most   int
	}{
		{"approvalSeconds", c.ApprovalSeconds, &t.ApprovalSeconds, day},
		{"sendSeconds", c.SendSeconds, &t.SendSeconds, 30},
		{"actSeconds", c.ActSeconds, &t.ActSeconds, day},
		{"reportSeconds", c.ReportSeconds, &t.ReportSeconds, 7 * day},
		{"maxPendingApprovals", c.MaxPendingApprovals, &t.MaxPendingApprovals, 100_000},
		{"maxOpenGrants", c.MaxOpenGrants, &t.MaxOpenGrants, 100_000},
	} {
		if setting.wanted == nil {
			continue
		}
		if *setting.wanted < 1 || *setting.wanted > setting.most {
			return fault.Invalid(setting.field, "must be between 1 and %d", setting.most)
		}
		*setting.stored = int32(*setting.wanted)
	}
	if t.ReportSeconds < t.ActSeconds {
		return fault.Invalid("reportSeconds", "must be at least actSeconds (%d), or a caller could act and not report", t.ActSeconds)
	}
	return nil
}
