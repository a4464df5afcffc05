package bench

import (
	"bytes"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strconv"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/go-json-experiment/json/jsontext"
	"golang.org/x/sync/errgroup"

	"interlock/harness/rig"
	"interlock/harness/standin"
)

const (
	signalBatch  = 1000
	intakeTarget = 10_000
)

// signalWork is one row of the signals report. Run returns how many signals the gateway accepted.
type signalWork struct {
	name string
	run  func(context.Context) (int, error)

	perSecond []float64
	took      []time.Duration
	latency   []time.Duration
}

// signals measures batch intake and a producer cycle, and a denial's latency during each.
func signals(ctx context.Context, opts Options) (err error) {
	hosts := opts.Hosts
	fmt.Fprintf(opts.Progress, "Starting the demo with %d hosts.\n", hosts)
	r, err := rig.Start(ctx, opts.Binary, "--no-samples", "--rate-limit", "0", "--hosts", strconv.Itoa(hosts))
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, r.Close()) }()
	microsoft := standin.NewMicrosoft()
	for i := range hosts {
		id := fmt.Sprint("ws", i+1)
		microsoft.Defender.Put(standin.Machine{ID: id, Name: id + ".demo.example", RiskScore: "None"})
	}
	server := httptest.NewServer(microsoft)
	defer server.Close()
	app := microsoft.Entra.Register(standin.MachineReadAll)

	works := []*signalWork{
		{name: "No signals", run: func(context.Context) (int, error) { time.Sleep(opts.Duration); return 0, nil }},
		{name: "Batch intake, one sender", run: func(ctx context.Context) (int, error) { return sendBatches(ctx, r, hosts, opts.Duration) }},
		{name: fmt.Sprintf("Producer cycle, %d machines", hosts), run: func(ctx context.Context) (int, error) { return hosts, produceOnce(ctx, r, server.URL, app, hosts) }},
	}
	denials := newLoad(r.Agent(r.Agents.A), "DENIED", 1, func(int) []string { return []string{"dc1"} })
	for round := range opts.Rounds {
		fmt.Fprintf(opts.Progress, "Round %d of %d.\n", round+1, opts.Rounds)
		for _, w := range works {
			if err := w.sample(ctx, denials); err != nil {
				return err
			}
		}
	}
	if err := printMachine(ctx, opts, r); err != nil {
		return err
	}
	fmt.Fprintf(opts.Out, "Samples   median of %d\n\n", opts.Rounds)
	table := tabwriter.NewWriter(opts.Out, 0, 0, 3, ' ', 0)
	fmt.Fprintln(table, "Work\tSignals a second\tTook\tMedian latency of a denial meanwhile")
	for _, w := range works {
		fmt.Fprintf(table, "%s\t%.0f\t%.2f s\t%.3f ms\n", w.name, median(w.perSecond), median(w.took).Seconds(), median(w.latency).Seconds()*1000)
	}
	table.Flush()
	fmt.Fprintf(opts.Out, "\nEvery signal was accepted. The target for intake is %d a second. Defender was a stand-in on this machine.\n", intakeTarget)
	return nil
}

// sample does the work once, while one caller asks without pause.
func (w *signalWork) sample(ctx context.Context, denials *load) error {
	group, ctx := errgroup.WithContext(ctx)
	working, done := context.WithCancel(ctx)
	group.Go(func() error {
		defer done()
		began := time.Now()
		accepted, err := w.run(ctx)
		took := time.Since(began)
		w.took, w.perSecond = append(w.took, took), append(w.perSecond, float64(accepted)/took.Seconds())
		return err
	})
	group.Go(func() error {
		var latencies []time.Duration
		for len(latencies) == 0 || working.Err() == nil {
			spell, err := denials.callers[0].run(ctx, denials.address, time.Now().Add(100*time.Millisecond))
			if err != nil {
				return err
			}
			latencies = append(latencies, spell...)
		}
		w.latency = append(w.latency, median(latencies))
		return nil
	})
	return group.Wait()
}

// sendBatches posts full batches, each record new, going round the fleet.
func sendBatches(ctx context.Context, r *rig.Rig, hosts int, d time.Duration) (sent int, err error) {
	source, accepted := rig.Client{URL: r.URL, Token: r.SignalToken}, fmt.Appendf(nil, `"accepted":%d,`, signalBatch)
	for until := time.Now().Add(d); time.Now().Before(until); sent += signalBatch {
		body, prefix, now := []byte(`{"records":[`), rand.Text(), time.Now().Format(time.RFC3339Nano)
		for i := range signalBatch {
			body = fmt.Appendf(body, `{"schema_version":"execbound.security-signal.v1","capability":"resource_compromise.v1","source_event_id":"%s.%d",`+
				`"producer":{"name":"bench","version":"1"},"verdict":"None","confidence":1000,"observed_at":"%s","subject":`+
				`{"kind":"resource","account_id":"%s","provider":"mock_crowdstrike","resource_type":"endpoint","provider_id":"ws%d"}},`,
				prefix, i, now, r.AccountID, (sent+i)%hosts+1)
		}
		answer, err := source.Do(ctx, http.MethodPost, "/v1/signals/batch", jsontext.Value(append(body[:len(body)-1], "]}"...)))
		if err != nil {
			return 0, err
		}
		if !bytes.Contains(answer.Body, accepted) {
			return 0, fmt.Errorf("a batch was not accepted whole: %.400s", answer)
		}
	}
	return sent, nil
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
