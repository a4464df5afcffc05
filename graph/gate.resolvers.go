package graph

import (
	"context"
	"encoding/pem"
	"errors"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/google/uuid"
	"github.com/vikstrous/dataloadgen"

	"interlock/db"
	"interlock/graph/generated"
	"interlock/graph/model"
	"interlock/server/attest"
	"interlock/server/execute"
	"interlock/server/kernel"
	"interlock/server/wire"
)

func (r *executionResolver) Binding(ctx context.Context, obj *model.Execution) (*attest.Binding, error) {
	if obj.Dispatch == nil {
		return nil, nil
	}
	command, err := obj.Whole.Command()
	return result(attest.BindingOf(&command), err)
}

func (r *executionResolver) Command(ctx context.Context, obj *model.Execution) (jsontext.Value, error) {
	if obj.Dispatch == nil {
		return nil, nil
	}
	command, err := obj.Whole.Command()
	if err != nil {
		return nil, err
	}
	return wire.Canonical(command)
}

func (r *executionResolver) LastLookup(ctx context.Context, obj *model.Execution) (*string, error) {
	if obj.State != kernel.Indeterminate {
		return nil, nil
	}
	recovery, err := load(ctx).recoveries.Load(ctx, obj.ID)
	if errors.Is(err, dataloadgen.ErrNotFound) {
		return nil, nil
	}
	return optional(recovery.LastCause), err
}

func (r *mutationResolver) RegisterSigningKey(ctx context.Context, input attest.NewKey) (*db.SigningKey, error) {
	return result(attest.Register(ctx, r.DB, caller(ctx), input))
}

func (r *mutationResolver) RetireSigningKey(ctx context.Context, id string) (*db.SigningKey, error) {
	return result(attest.Retire(ctx, r.DB, caller(ctx), id))
}

func (r *mutationResolver) SettleExecution(ctx context.Context, id string, input model.SettlementInput) (*model.Execution, error) {
	open, err := r.activity().Execution(ctx, caller(ctx), id)
	if err != nil {
		return nil, err
	}
	settled, err := r.Gateway.Reconcile(ctx, caller(ctx), open.Plan.ExecutionID, execute.Reconciliation{
		Reason: input.Reason, Record: execute.PastedRecord(input.Record), CancelIfMissing: input.CancelIfMissing, WriteOff: input.WriteOff,
	})
	if err != nil {
		return nil, err
	}
	return new(model.NewExecution(settled)), nil
}

func (r *queryResolver) SigningKeys(ctx context.Context, filter attest.KeyFilter, first int, after *string) (*model.Connection[db.SigningKey], error) {
	return page(first, after, func(k db.SigningKey) *uuid.UUID { return &k.ID }, func(before *uuid.UUID, size int32) ([]db.SigningKey, error) {
		return attest.List(ctx, r.read(), caller(ctx), filter, before, size)
	})
}

func (r *signingKeyResolver) Owner(ctx context.Context, obj *db.SigningKey) (string, error) {
	owner, err := load(ctx).names.Load(ctx, obj.OwnerID)
	return owner.Name, err
}

func (r *signingKeyResolver) PublicKey(ctx context.Context, obj *db.SigningKey) (string, error) {
	return string(pem.EncodeToMemory(&pem.Block{Type: "PUBLIC KEY", Bytes: obj.PublicKey})), nil
}

func (r *Resolver) SigningKey() generated.SigningKeyResolver { return &signingKeyResolver{r} }

type signingKeyResolver struct{ *Resolver }
