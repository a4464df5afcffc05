package graph

import (
	"context"

	"interlock/server/activity"
)

func (r *queryResolver) ActivityChoices(ctx context.Context) (*activity.Choices, error) {
	return result(r.activity().Choices(ctx, caller(ctx)))
}
