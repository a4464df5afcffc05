package bench

import (
	"bytes"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"interlock/harness/rig"
	"interlock/harness/standin"
)

const (
	signalBatch  = 1000
	intakeTarget = 10_000
)

// signals measures batch intake and a producer cycle, and a denial's latency during each.
func signals(ctx context.Context, opts Options) (err error) {
	hosts := opts.Hosts
	r, err := startFleet(ctx, opts, hosts)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, r.Close()) }()
	microsoft := standin.NewMicrosoft()
	for i := range hosts {
		id := fmt.Sprint("ws", i+1)
		microsoft.Defender.Put(standin.Subject{ID: id, Name: id + ".demo.example", RiskScore: "None"})
	}
	server := httptest.NewServer(microsoft)
	defer server.Close()
	app := microsoft.Entra.Register(standin.MachineReadAll)

	works := []*intake{
		{name: "Batch intake, one sender", run: func(ctx context.Context) (int, error) { return sendBatches(ctx, r, hosts, opts.Duration) }},
		{name: fmt.Sprintf("Producer cycle, %d machines", hosts), run: func(ctx context.Context) (int, error) { return hosts, produceOnce(ctx, r, server.URL, app, hosts) }},
	}
	if err := measureIntake(ctx, opts, r, "Signals", works); err != nil {
		return err
	}
	fmt.Fprintf(opts.Out, "\nEvery signal was accepted. The target for intake is %d a second. Defender was a stand-in on this machine.\n", intakeTarget)
	return nil
}

// sendBatches posts full batches, going round the fleet.
func sendBatches(ctx context.Context, r *rig.Rig, hosts int, d time.Duration) (sent int, err error) {
	for until := time.Now().Add(d); sent == 0 || time.Now().Before(until); sent += signalBatch {
		if err := sendSignals(ctx, r, "None", signalBatch, func(i int) int { return (sent+i)%hosts + 1 }); err != nil {
			return 0, err
		}
	}
	return sent, nil
}

// sendSignals posts one batch of n new records, each about the workstation with the number that it is given.
func sendSignals(ctx context.Context, r *rig.Rig, verdict string, n int, workstation func(record int) int) error {
	body, prefix, now := []byte(`{"records":[`), rand.Text(), time.Now().Format(time.RFC3339Nano)
	for i := range n {
		body = fmt.Appendf(body, `{"schema_version":"execbound.security-signal.v1","capability":"resource_compromise.v1","source_event_id":"%s.%d",`+
			`"producer":{"name":"bench","version":"1"},"verdict":"%s","confidence":1000,"observed_at":"%s","subject":`+
			`{"kind":"resource","account_id":"%s","provider":"mock_crowdstrike","resource_type":"endpoint","provider_id":"ws%d"}},`,
			prefix, i, verdict, now, r.AccountID, workstation(i))
	}
	answer, err := rig.Client{URL: r.URL, Token: r.SignalToken}.Do(ctx, http.MethodPost, "/v1/signals/batch", jsontext.Value(append(body[:len(body)-1], "]}"...)))
	if err == nil && !bytes.Contains(answer.Body, fmt.Appendf(nil, `"accepted":%d,`, n)) {
		err = fmt.Errorf("a batch was not accepted whole: %.400s", answer)
	}
	return err
}

func produceOnce(ctx context.Context, r *rig.Rig, address string, app standin.App, machines int) error {
	producer, err := r.LaunchProducer(r.SignalToken, address, app, "--once")
	if err != nil {
		return err
	}
	code, err := producer.Wait(ctx)
	if err == nil && (code != 0 || !strings.Contains(producer.Log(), fmt.Sprintf("accepted=%d ", machines))) {
		err = fmt.Errorf("the producer did not have every machine accepted: %s", producer.Log())
	}
	return err
}
