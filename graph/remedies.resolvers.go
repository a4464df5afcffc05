package graph

import (
	"context"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/google/uuid"

	"interlock/db"
	"interlock/graph/generated"
	"interlock/graph/model"
	"interlock/server/activity"
	"interlock/server/kernel"
	"interlock/server/remedies"
)

func (r *mutationResolver) Resubmit(ctx context.Context, filter activity.Filter, only []string, reason string) (*db.Remedy, error) {
	return result(r.desk().Start(ctx, caller(ctx), remedies.Scope{Kind: kernel.Resubmit, Filter: filter}, only, reason))
}

func (r *mutationResolver) Undo(ctx context.Context, filter activity.Filter, only []string, reason string, arguments jsontext.Value) (*db.Remedy, error) {
	scope, err := scopeOf(kernel.Undo, filter, arguments)
	if err != nil {
		return nil, err
	}
	return result(r.desk().Start(ctx, caller(ctx), scope, only, reason))
}

func (r *mutationResolver) CancelRemedy(ctx context.Context, id string) (*db.Remedy, error) {
	return result(r.desk().Cancel(ctx, caller(ctx), id))
}

func (r *originResolver) By(ctx context.Context, obj *kernel.Origin) (string, error) {
	return obj.By.Name, nil
}

func (r *queryResolver) RemedyPreview(ctx context.Context, kind kernel.Remedy, filter activity.Filter, arguments jsontext.Value) (*remedies.Preview, error) {
	scope, err := scopeOf(kind, filter, arguments)
	if err != nil {
		return nil, err
	}
	return r.desk().Preview(ctx, caller(ctx), scope)
}

func (r *queryResolver) Remedies(ctx context.Context, first int, after *string) (*model.Connection[db.Remedy], error) {
	return page(first, after, func(m db.Remedy) *uuid.UUID { return &m.ID }, func(before *uuid.UUID, size int32) ([]db.Remedy, error) {
		return r.desk().List(ctx, caller(ctx), before, size)
	})
}

func (r *queryResolver) Remedy(ctx context.Context, id string) (*db.Remedy, error) {
	return result(r.desk().Find(ctx, caller(ctx), id))
}

func (r *queryResolver) RemedyItems(ctx context.Context, remedy string, unexecuted bool, first int, after *string) (*model.Connection[db.RemedyItemPageRow], error) {
	found, err := r.desk().Find(ctx, caller(ctx), remedy)
	if err != nil {
		return nil, err
	}
	return page(first, after, func(i db.RemedyItemPageRow) int64 { return i.Number }, func(after int64, size int32) ([]db.RemedyItemPageRow, error) {
		return r.read().RemedyItemPage(ctx, db.RemedyItemPageParams{RemedyID: found.ID, After: after, Unexecuted: unexecuted, Size: size})
	})
}

func (r *remedyResolver) Progress(ctx context.Context, obj *db.Remedy) (*db.RemedyCountManyRow, error) {
	return result(load(ctx).progress.Load(ctx, obj.ID))
}

func (r *remedyItemResolver) Original(ctx context.Context, obj *db.RemedyItemPageRow) (string, error) {
	return kernel.Ref(obj.Number), nil
}

func (r *remedyItemResolver) Ref(ctx context.Context, obj *db.RemedyItemPageRow) (*string, error) {
	if obj.Sequel == nil {
		return nil, nil
	}
	return new(kernel.Ref(*obj.Sequel)), nil
}

func (r *remedyItemResolver) State(ctx context.Context, obj *db.RemedyItemPageRow) (*kernel.State, error) {
	return (*kernel.State)(obj.State), nil
}

func (r *remedyPreviewResolver) Rows(ctx context.Context, obj *remedies.Preview) ([]model.RemedyRow, error) {
	return each(obj.Rows, model.NewRemedyRow), nil
}

func (r *Resolver) Origin() generated.OriginResolver { return &originResolver{r} }

func (r *Resolver) Remedy() generated.RemedyResolver { return &remedyResolver{r} }

func (r *Resolver) RemedyItem() generated.RemedyItemResolver { return &remedyItemResolver{r} }

func (r *Resolver) RemedyPreview() generated.RemedyPreviewResolver { return &remedyPreviewResolver{r} }

type (
	originResolver        struct{ *Resolver }
	remedyResolver        struct{ *Resolver }
	remedyItemResolver    struct{ *Resolver }
	remedyPreviewResolver struct{ *Resolver }
)
