package graph

import (
	"cmp"
	"context"
	"time"

	"interlock/db"
	"interlock/graph/model"
	"interlock/server/facts"
)

func sourceSettings(in model.SourceInput) facts.SourceSettings {
	settings := facts.SourceSettings{Accounts: in.Accounts, Agents: in.Agents, AttestsLiveness: in.AttestsLiveness, Rank: in.Rank}
	if in.FreshSeconds != nil {
		settings.Freshness = new(seconds(*in.FreshSeconds))
	}
	return settings
}

// withStatus completes the answer of a function that returns a source.
func (r *Resolver) withStatus(ctx context.Context) func(db.Source, error) (*facts.SourceStatus, error) {
	return func(source db.Source, err error) (*facts.SourceStatus, error) {
		if err != nil {
			return nil, err
		}
		return result(facts.StatusOf(ctx, r.read(), source))
	}
}

// tokenLifetime makes zero a lifetime that is refused, where it would otherwise mean the default.
func tokenLifetime(n int) time.Duration { return seconds(cmp.Or(n, -1)) }
