// Package metrics counts a replica's work for Prometheus. It changes nothing,
// and no label takes its value from a caller.
package metrics

import (
	"log/slog"
	"net/http"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"interlock/db"
	"interlock/server/kernel"
)

// seconds is buckets from half a millisecond to half a minute.
var seconds = []float64{.0005, .001, .0025, .005, .01, .025, .05, .1, .25, .5, 1, 2.5, 10, 30}

// Metrics is one replica's figures. It is a sequencer.Meter.
type Metrics struct {
	registry *prometheus.Registry

	requests, decisions  *prometheus.CounterVec
	requestTime          *prometheus.HistogramVec
	batchSize, batchTime prometheus.Histogram
	failedBatches, shed  prometheus.Counter
	failingSweeps        *prometheus.GaugeVec
}

// New returns metrics that, at each scrape, also read the database and ask how many commands are waiting.
func New(q *db.Queries, waiting func() int, version string) *Metrics {
	registry := prometheus.NewRegistry()
	registry.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}), stored{q})
	with := promauto.With(registry)
	m := &Metrics{
		registry: registry,
		requests: with.NewCounterVec(prometheus.CounterOpts{
			Name: "interlock_http_requests_total", Help: "Requests answered, by route and status.",
		}, []string{"route", "code"}),
		requestTime: with.NewHistogramVec(prometheus.HistogramOpts{
			Name: "interlock_http_request_duration_seconds", Help: "Time to answer, with any wait that the caller asked for.", Buckets: seconds,
		}, []string{"route"}),
		decisions: with.NewCounterVec(prometheus.CounterOpts{
			Name: "interlock_decisions_total", Help: "New executions, by effect and by the reason for a denial.",
		}, []string{"effect", "reason"}),
		batchSize: with.NewHistogram(prometheus.HistogramOpts{
			Name: "interlock_batch_commands", Help: "Commands in each of the sequencer's batches.", Buckets: prometheus.ExponentialBuckets(1, 2, 9),
		}),
		batchTime: with.NewHistogram(prometheus.HistogramOpts{
			Name: "interlock_batch_duration_seconds", Help: "Time for a batch to lock, decide and commit.", Buckets: seconds,
		}),
		failedBatches: with.NewCounter(prometheus.CounterOpts{
			Name: "interlock_batch_failures_total", Help: "Batches that failed, or whose commit was not confirmed.",
		}),
		shed: with.NewCounter(prometheus.CounterOpts{Name: "interlock_shed_total", Help: "Requests that a full queue refused."}),
		failingSweeps: with.NewGaugeVec(prometheus.GaugeOpts{
			Name: "interlock_sweep_failing", Help: "1 if a sweep's last run failed.",
		}, []string{"sweep"}),
	}
	m.Gauge("interlock_queued_commands", "Commands that wait for a batch.", func() float64 { return float64(waiting()) })
	with.NewGauge(prometheus.GaugeOpts{Name: "interlock_build_info", Help: "Always 1.", ConstLabels: prometheus.Labels{"version": version}}).Set(1)
	// Prometheus sees no increase in a series that begins at one, and these two have alerts.
	m.decisions.WithLabelValues(string(kernel.Deny), hardLimit)
	m.decisions.WithLabelValues(string(kernel.Deny), string(kernel.PolicyError))
	return m
}

// Gauge adds a figure that is read at each scrape.
func (m *Metrics) Gauge(name, help string, read func() float64) {
	m.registry.MustRegister(prometheus.NewGaugeFunc(prometheus.GaugeOpts{Name: name, Help: help}, read))
}

// Handler serves /metrics, and nothing else.
func (m *Metrics) Handler() http.Handler {
	mux := http.NewServeMux()
	mux.Handle("GET /metrics", promhttp.HandlerFor(m.registry, promhttp.HandlerOpts{
		MaxRequestsInFlight: 2, ErrorLog: slog.NewLogLogger(slog.Default().Handler(), slog.LevelWarn),
	}))
	return mux
}

// Ran counts a batch.
func (m *Metrics) Ran(commands int, took time.Duration, failed bool) {
	m.batchSize.Observe(float64(commands))
	m.batchTime.Observe(took.Seconds())
	if failed {
		m.failedBatches.Inc()
	}
}

// hardLimit stands for every limit, since a bundle may have any number.
const hardLimit = "HARD_LIMIT"

// Admitted counts a decision.
func (m *Metrics) Admitted(e *kernel.Execution) {
	effect, reason := string(e.Decision.Effect), string(e.Decision.Reason)
	if _, limited := e.Decision.Reason.Limit(); limited {
		reason = hardLimit
	}
	if e.State == kernel.Observed {
		effect = string(kernel.Observed) // What would have been denied must page nobody.
	}
	m.decisions.WithLabelValues(effect, reason).Inc()
}

// Shed counts a request that was refused for a full queue.
func (m *Metrics) Shed() { m.shed.Inc() }

// Swept notes how a sweep's run ended.
func (m *Metrics) Swept(name string, err error) {
	m.failingSweeps.WithLabelValues(name).Set(oneIf(err != nil))
}

func oneIf(condition bool) float64 {
	if condition {
		return 1
	}
	return 0
}
