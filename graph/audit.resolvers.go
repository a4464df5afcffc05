package graph

import (
	"context"

	"interlock/graph/generated"
	"interlock/graph/model"
	"interlock/server/audit"
	"interlock/server/auditlog"
)

func (r *auditActorResolver) Kind(ctx context.Context, obj *audit.Actor) (string, error) {
	return string(obj.Kind), nil
}

func (r *auditEventResolver) Kind(ctx context.Context, obj *auditlog.Event) (string, error) {
	return string(obj.Kind), nil
}

func (r *checkpointResolver) Root(ctx context.Context, obj *auditlog.Signed) (string, error) {
	return obj.Root.String(), nil
}

func (r *queryResolver) AuditEvents(ctx context.Context, filter model.AuditEventFilter, first int, after *string) (*model.Connection[auditlog.Event], error) {
	f := auditlog.Filter{Kind: filter.Kind, Since: filter.Since, Until: filter.Until}
	if filter.Execution != "" {
		e, err := r.activity().Execution(ctx, caller(ctx), filter.Execution)
		if err != nil {
			return nil, err
		}
		f.Execution = &e.Plan.ExecutionID
	}
	return page(first, after, func(e auditlog.Event) int64 { return e.Seq }, func(before int64, size int32) ([]auditlog.Event, error) {
		return r.Log.Events(ctx, caller(ctx).TenantID, f, before, size)
	})
}

func (r *queryResolver) AuditEventsAfter(ctx context.Context, seq int, first int) ([]auditlog.Event, error) {
	return r.Log.After(ctx, caller(ctx).TenantID, int64(seq), first)
}

func (r *queryResolver) Checkpoint(ctx context.Context) (*auditlog.Signed, error) {
	return result(r.Log.Checkpoint(ctx, caller(ctx).TenantID))
}

func (r *queryResolver) Receipt(ctx context.Context, execution string) (string, error) {
	e, err := r.activity().Execution(ctx, caller(ctx), execution)
	if err != nil {
		return "", err
	}
	return r.Log.Receipt(ctx, e)
}

func (r *Resolver) AuditActor() generated.AuditActorResolver { return &auditActorResolver{r} }

func (r *Resolver) AuditEvent() generated.AuditEventResolver { return &auditEventResolver{r} }

func (r *Resolver) Checkpoint() generated.CheckpointResolver { return &checkpointResolver{r} }

type (
	auditActorResolver struct{ *Resolver }
	auditEventResolver struct{ *Resolver }
	checkpointResolver struct{ *Resolver }
)
