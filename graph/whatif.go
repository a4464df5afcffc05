package graph

import (
	"cmp"
	"context"
	"time"

	"interlock/graph/model"
	"interlock/server/auditlog"
	"interlock/server/bundles"
	"interlock/server/fault"
	"interlock/server/names"
	"interlock/server/policy"
	"interlock/server/replay"
)

const whatIfSpan = 24 * time.Hour

func whatIfRange(input model.WhatIfInput) auditlog.Range {
	dayBefore := cmp.Or(input.Until, new(time.Now())).Add(-whatIfSpan)
	return auditlog.Range{From: auditlog.Bound{Time: cmp.Or(input.Since, &dayBefore)}, To: auditlog.Bound{Time: input.Until}}
}

func (r *Resolver) candidate(ctx context.Context, input model.WhatIfInput) (c replay.Candidate, err error) {
	tenant := caller(ctx).TenantID
	if (input.Bundle == "") == (len(input.Files) == 0) {
		return c, fault.Invalid("input", "give either bundle or files")
	}
	files, err := bundleFiles(input.Files)
	if input.Bundle != "" {
		var stored bundles.Bundle
		if stored, err = bundles.Get(ctx, r.read(), tenant, input.Space, input.Bundle); err != nil {
			return c, err
		}
		input.Space = stored.SpaceID.String()
		files, err = bundles.Files(ctx, r.read(), tenant, stored.ID)
	}
	if err != nil {
		return c, err
	}
	space, err := names.Space(ctx, r.read(), tenant, input.Space)
	if err != nil {
		return c, err
	}
	c.Space = space.ID.String()
	c.Bundle, err = policy.Compile(files)
	return c, err
}
