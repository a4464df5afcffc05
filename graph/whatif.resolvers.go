package graph

import (
	"context"

	"interlock/graph/model"
	"interlock/server/auditlog"
)

func (r *queryResolver) WhatIf(ctx context.Context, input model.WhatIfInput) (*auditlog.Trial, error) {
	candidate, err := r.candidate(ctx, input)
	if err != nil {
		return nil, err
	}
	return r.Log.WhatIf(ctx, caller(ctx).TenantID, whatIfRange(input), candidate, maxPage)
}
