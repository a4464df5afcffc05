package graph

import (
	"context"

	"interlock/db"
)

func (r *queryResolver) Waiting(ctx context.Context) (*db.ActivityCountWaitingRow, error) {
	return result(r.activity().Waiting(ctx, caller(ctx)))
}
