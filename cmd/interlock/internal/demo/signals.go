package demo

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"log/slog"
	"strings"
	"time"

	"interlock/cmd/interlock/internal/build"
	"interlock/server/facts"
	"interlock/server/policy"
)

const (
	signalInterval = time.Minute
	// mostSignalled keeps the sample signals to one batch, however large the fleet.
	mostSignalled = 900
)

// sampleVerdicts is what the sample source says. Of every other host it says None.
var sampleVerdicts = map[string]string{"ws2": "High", "ws3": "Medium", "ws4": "Medium", "ws5": "Low", "dc1": "Medium"}

// keepSignalsFresh sends the sample signals again at each interval, until ctx ends.
func (d *demo) keepSignalsFresh(ctx context.Context) {
	for ticks := time.Tick(signalInterval); ; {
		select {
		case <-ticks:
			d.sendSignals(ctx)
		case <-ctx.Done():
			return
		}
	}
}

// sendSignals only logs a failure, since revoking the source is a fair thing to try in a demo.
func (d *demo) sendSignals(ctx context.Context) {
	type object = map[string]any
	version, _ := build.Info()
	var records []object
	for prefix, n := range map[string]int{"ws": min(d.Workstations, mostSignalled), "srv": servers, "dc": 1} {
		for i := range n {
			host := fmt.Sprint(prefix, i+1)
			records = append(records, object{
				"schema_version": facts.SignalSchema, "capability": facts.SignalCapability, "source_event_id": rand.Text(),
				"producer": object{"name": "interlock-demo", "version": version},
				"verdict":  cmp.Or(sampleVerdicts[host], "None"), "confidence": 1000, "observed_at": time.Now(),
				"subject": object{"kind": "resource", "account_id": d.AccountID, "provider": endpointProvider, "resource_type": policy.Endpoint, "provider_id": host},
			})
		}
	}
	if err := d.post(ctx, "/v1/signals/batch", d.SignalToken, object{"records": records}); err != nil && ctx.Err() == nil {
		slog.WarnContext(ctx, "the sample signals were not sent", "error", err)
	}
}

// signalsHint is the welcome's line on the sample signals, if there is one.
func (d *demo) signalsHint() string {
	if !d.Samples || d.Workstations < 2 {
		return ""
	}
	compromised := []string{"ws2", "ws3", "ws4"}[:min(d.Workstations-1, 3)]
	return fmt.Sprintf("isolate.corroborated, with \"claimed_context\":{\"incident_id\":%q}, goes straight through for %s and to review for ws1.\n",
		incident, strings.Join(compromised, ", "))
}
