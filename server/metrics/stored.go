package metrics

import (
	"context"
	"log/slog"
	"math"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"interlock/db"
	"interlock/server/facts"
)

// scrapeTimeout leaves time to answer within Prometheus's default of ten seconds.
const scrapeTimeout = 5 * time.Second

func byTenant(name, help string) *prometheus.Desc {
	return prometheus.NewDesc(name, help, []string{"tenant"}, nil)
}

var (
	databaseUp    = prometheus.NewDesc("interlock_database_up", "1 if this scrape could read the database.", nil, nil)
	held          = byTenant("interlock_held_executions", "Requests that wait for a person's decision.")
	attention     = byTenant("interlock_attention_executions", "Executions that need a person's attention.")
	checkpointLag = byTenant("interlock_checkpoint_lag_seconds", "Age of the oldest event that no checkpoint covers.")
	failedSyncs   = byTenant("interlock_failed_syncs", "Accounts whose last sync failed.")
	staleSources  = byTenant("interlock_stale_sources", "Sources of facts that have written nothing for longer than their facts last.")
)

// stored is the figures that are in the database, and so the same on every replica.
type stored struct{ q *db.Queries }

func (stored) Describe(out chan<- *prometheus.Desc) {
	for _, d := range []*prometheus.Desc{databaseUp, held, attention, checkpointLag, failedSyncs, staleSources} {
		out <- d
	}
}

// Collect never fails the scrape: the other figures matter most when the database is down.
func (s stored) Collect(out chan<- prometheus.Metric) {
	ctx, cancel := context.WithTimeout(context.Background(), scrapeTimeout)
	defer cancel()
	err := s.read(ctx, func(d *prometheus.Desc, value float64, tenant string) {
		out <- prometheus.MustNewConstMetric(d, prometheus.GaugeValue, value, tenant)
	})
	if err != nil {
		slog.WarnContext(ctx, "metrics could not read the database", "error", err)
	}
	out <- prometheus.MustNewConstMetric(databaseUp, prometheus.GaugeValue, oneIf(err == nil))
}

func (s stored) read(ctx context.Context, report func(d *prometheus.Desc, value float64, tenant string)) error {
	tenants, err := s.q.MetricsByTenant(ctx)
	if err != nil {
		return err
	}
	for _, t := range tenants {
		report(held, float64(t.Held), t.Name)
		report(attention, float64(t.Attention), t.Name)
		report(checkpointLag, max(0, t.UnsignedSeconds), t.Name)
		report(failedSyncs, float64(t.FailedSyncs), t.Name)
		sources, err := facts.ListSources(ctx, s.q, t.ID, "", math.MaxInt32)
		if err != nil {
			return err
		}
		stale := 0.0
		for _, source := range sources {
			stale += oneIf(source.Stale)
		}
		report(staleSources, stale, t.Name)
	}
	return nil
}
