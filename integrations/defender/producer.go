package defender

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"strconv"
	"time"

	"interlock/server/facts"
	"interlock/server/fault"
)

const (
	producerName = "interlock-defender-producer"
	// A risk score comes with no measure of doubt. The contract decides what each is worth.
	fullConfidence = 1000
	cycleTimeout   = 10 * time.Minute
	maxExamples    = 3
)

// Producer reports each machine's risk score as a signal. It keeps no score
// between cycles, so when Defender cannot be read the signals go stale, as they should.
type Producer struct {
	Defender *Client
	Gateway  *Gateway
	Account  string // by name or id; empty for the source's only account of endpoints
	Mapping  Mapping
	Version  string
	Log      *slog.Logger
}

// Tally is what came of one cycle's machines.
type Tally struct {
	Machines       int
	Accepted       int
	NoScore        int
	Displaced      int // their own ids are where the mapping sends other machines
	NotInInventory int
	Refused        int // for any other cause

	unknown      []string // a few of those not in inventory
	firstRefusal *gatewayError
	mapped       int
}

// record is a signal on the wire.
type record struct {
	SchemaVersion string            `json:"schema_version"`
	Capability    string            `json:"capability"`
	EventID       string            `json:"source_event_id"`
	Producer      software          `json:"producer"`
	Verdict       string            `json:"verdict"`
	Confidence    int               `json:"confidence"`
	Subject       subject           `json:"subject"`
	ObservedAt    time.Time         `json:"observed_at"`
	Attributes    map[string]string `json:"attributes,omitempty"`
}

type software struct {
	Name    string `json:"name"`
	Version string `json:"version"`
}

type subject struct {
	Kind         string `json:"kind"`
	AccountID    string `json:"account_id"`
	Provider     string `json:"provider"`
	ResourceType string `json:"resource_type"`
	ProviderID   string `json:"provider_id"`
}

// Run starts a cycle at each interval until ctx ends. It outlasts every failure
// but ErrInvalidSource and ErrNoAccount.
func (p *Producer) Run(ctx context.Context, interval time.Duration) error {
	for ticks := time.Tick(interval); ; {
		switch _, err := p.Cycle(ctx); {
		case ctx.Err() != nil:
			return nil
		case errors.Is(err, ErrInvalidSource), errors.Is(err, ErrNoAccount):
			return err
		case err != nil:
			p.Log.ErrorContext(ctx, "a cycle failed; the next will read Defender afresh", "error", err)
		}
		select {
		case <-ticks:
		case <-ctx.Done():
			return nil
		}
	}
}

// Cycle reads the fleet once, and posts each page as soon as it has it.
func (p *Producer) Cycle(ctx context.Context) (tally Tally, err error) {
	ctx, cancel := context.WithTimeout(ctx, cycleTimeout)
	defer cancel()
	began := time.Now()
	// The gateway is asked first, so that none of Defender's quota is spent on scores that it cannot take.
	account, err := p.Gateway.account(ctx, p.Account)
	if err != nil {
		return tally, err
	}
	for page, err := range p.Defender.Machines(ctx) {
		if err != nil {
			return tally, err
		}
		for batch := range slices.Chunk(p.records(account, page, &tally), facts.MaxSignalBatch) {
			answers, err := p.Gateway.post(ctx, batch)
			if err != nil {
				return tally, err
			}
			tally.count(batch, answers)
		}
	}
	p.report(ctx, account.Name, &tally, time.Since(began))
	if tally.Refused > 0 {
		return tally, fmt.Errorf("%d signals were refused; to the first, %w", tally.Refused, tally.firstRefusal)
	}
	return tally, nil
}

func (p *Producer) records(account facts.SubjectAccount, page Page, tally *Tally) []record {
	// Ids are short and rise with time, since the gateway indexes millions of them.
	prefix := strconv.FormatInt(page.ReadAt.UnixMilli(), 36) + rand.Text()[:6] + "."
	like := record{
		SchemaVersion: facts.SignalSchema, Capability: facts.SignalCapability, Producer: software{producerName, p.Version},
		Confidence: fullConfidence, ObservedAt: page.ReadAt.UTC(),
		Subject: subject{Kind: "resource", AccountID: account.ID.String(), Provider: account.Provider, ResourceType: string(account.ResourceType)},
	}
	records := make([]record, 0, len(page.Machines))
	for i, machine := range page.Machines {
		tally.Machines++
		providerID, mapped := p.Mapping.ProviderID(machine.ID)
		if mapped {
			tally.mapped++
		}
		switch {
		case machine.RiskScore == "":
			tally.NoScore++
		case providerID == "":
			tally.Displaced++
		default:
			r := like
			r.EventID, r.Verdict, r.Subject.ProviderID = prefix+strconv.Itoa(i), machine.RiskScore, providerID
			if mapped {
				r.Attributes = map[string]string{"mde_machine_id": machine.ID}
			}
			records = append(records, r)
		}
	}
	return records
}

func (t *Tally) count(batch []record, answers []gatewayError) {
	for i := range answers {
		switch answers[i].Code {
		case "":
			t.Accepted++
		case fault.InvalidSubject:
			if t.NotInInventory++; len(t.unknown) < maxExamples {
				t.unknown = append(t.unknown, batch[i].Subject.ProviderID)
			}
		default:
			t.Refused, t.firstRefusal = t.Refused+1, cmp.Or(t.firstRefusal, &answers[i])
		}
	}
}

// report logs one line for a cycle, however large the fleet.
func (p *Producer) report(ctx context.Context, account string, t *Tally, took time.Duration) {
	line := []any{"account", account, "machines", t.Machines, "accepted", t.Accepted, "no_score", t.NoScore, "not_in_inventory", t.NotInInventory}
	if t.NotInInventory > 0 {
		line = append(line, "such_as", t.unknown)
	}
	if p.Mapping.Len() > 0 {
		line = append(line, "displaced", t.Displaced, "mapped_but_not_listed", p.Mapping.Len()-t.mapped)
	}
	level := slog.LevelInfo
	if t.Accepted == 0 {
		level = slog.LevelWarn
	}
	p.Log.Log(ctx, level, "a cycle ended", append(line, "refused", t.Refused, "took", took.Round(time.Millisecond))...)
}
