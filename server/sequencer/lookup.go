package sequencer

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/google/uuid"

	"interlock/db"
	"interlock/server/kernel"
	"interlock/server/policy"
)

// maxFitting is how many resources are read for one name. A name that fits
// more is refused, since the rest could hide a second match.
const maxFitting = 100

// lookup is a search of the fact tables for one name.
type lookup struct {
	question
	signalSources []*db.ConfigSourcesRow

	rows    []db.AdmissionFindResourcesRow
	signals map[uuid.UUID][]foundSignal // by resource
}

type question struct{ kind, name, incident string }

type foundSignal struct {
	source *db.ConfigSourcesRow
	db.AdmissionFindSignalsRow
}

func lookupOf(target kernel.Target, incident string) *lookup {
	l := &lookup{question: question{kind: string(target.Kind), name: target.Value, incident: incident}}
	if target.Kind == kernel.ByHostname && !strings.Contains(l.name, ".") {
		l.kind = "short_name"
	}
	return l
}

// FindResources returns the live resources that each name fits, as admission
// would find them, with only their ids, accounts' ids and names filled in. A
// name that fits too many gets none.
func FindResources(ctx context.Context, conn db.DBTX, tenant uuid.UUID, targets []kernel.Target) ([][]kernel.Resource, error) {
	lookups := make([]*lookup, len(targets))
	for i, target := range targets {
		lookups[i] = lookupOf(target, "")
	}
	p := db.NewPipeline(conn)
	if err := send(ctx, p, readResources(ctx, p, tenant, lookups)); err != nil {
		return nil, err
	}
	found := make([][]kernel.Resource, len(targets))
	for i, l := range lookups {
		for j := 0; j < len(l.rows) && len(l.rows) <= maxFitting; j++ {
			r := &l.rows[j]
			found[i] = append(found[i], kernel.Resource{ID: r.ID, TargetID: r.TargetID, Name: r.Name, ProviderID: r.ProviderID, Account: kernel.Account{ID: r.AccountID}})
		}
	}
	return found, nil
}

func readResources(ctx context.Context, p *db.Pipeline, tenant uuid.UUID, lookups []*lookup) func() error {
	if len(lookups) == 0 {
		return nil
	}
	// A storm asks for the same few names, and each is looked up once.
	params, places := db.AdmissionFindResourcesParams{TenantID: tenant, Most: maxFitting + 1}, make(map[question]int, len(lookups))
	for _, l := range lookups {
		if _, asked := places[l.question]; !asked {
			places[l.question] = len(places)
			params.Kinds, params.Names, params.Incidents = append(params.Kinds, l.kind), append(params.Names, l.name), append(params.Incidents, l.incident)
		}
	}
	found := p.AdmissionFindResources(ctx, []db.AdmissionFindResourcesParams{params})
	return func() error {
		rows, err := only(found.Query)
		answers := make([][]db.AdmissionFindResourcesRow, len(places))
		for i := range rows {
			answers[rows[i].Lookup] = append(answers[rows[i].Lookup], rows[i])
		}
		for _, l := range lookups {
			l.rows = answers[places[l.question]]
		}
		return err
	}
}

// wantSignals notes the sources that an operation's contract names, and reports whether there are any.
func (b *batch) wantSignals(l *lookup, agent *kernel.Agent, operation string) bool {
	bundle := b.bundles[agent.SpaceID]
	if bundle == nil || bundle.Operations[operation] == nil || bundle.Operations[operation].Contract.Signal == nil {
		return false
	}
	for _, name := range bundle.Operations[operation].Contract.Signal.Sources {
		if source := b.sourcesByName[name]; source != nil {
			l.signalSources = append(l.signalSources, source)
		}
	}
	return true
}

func (b *batch) readSignals(lookups []*lookup) error {
	type pair struct {
		lookup   *lookup
		resource uuid.UUID
		source   *db.ConfigSourcesRow
	}
	var pairs []pair
	var targets, sources []uuid.UUID
	for _, l := range lookups {
		l.signals = map[uuid.UUID][]foundSignal{}
		for i := range l.rows {
			for _, source := range l.signalSources {
				pairs = append(pairs, pair{l, l.rows[i].ID, source})
				targets, sources = append(targets, l.rows[i].TargetID), append(sources, source.ID)
			}
		}
	}
	if len(pairs) == 0 {
		return nil
	}
	rows, err := db.New(b.conn).AdmissionFindSignals(b.ctx, targets, sources)
	if err != nil {
		return fmt.Errorf("read signals: %w", err)
	}
	for i := range rows {
		q := pairs[rows[i].Lookup]
		q.lookup.signals[q.resource] = append(q.lookup.signals[q.resource], foundSignal{q.source, rows[i]})
	}
	return nil
}

// facts returns what is known of each resource that a lookup found.
func (b *batch) facts(l *lookup, agent *kernel.Agent) []kernel.Facts {
	all := make([]kernel.Facts, len(l.rows))
	for i := range l.rows {
		r := &l.rows[i]
		all[i].Resource = b.resource(r)
		if r.IncidentSourceID != uuid.Nil {
			all[i].Incident = &kernel.Incident{
				ID: l.incident, Status: r.IncidentStatus, Severity: r.IncidentSeverity, Source: b.source(r.IncidentSourceID),
				ObservedAt: r.IncidentObservedAt, FreshUntil: r.IncidentFreshUntil,
			}
		}
		for _, s := range l.signals[r.ID] {
			all[i].Signals = append(all[i].Signals, kernel.Signal{
				Source: b.source(s.source.ID), AttestsLiveness: s.source.AttestsLiveness,
				Vouches: Covers(s.source.AgentIDs, agent.ID) && Covers(s.source.AccountIDs, s.AccountID),
				EventID: s.SourceEventID, Verdict: s.Verdict, Confidence: int(s.Confidence),
				Producer: s.ProducerName, ProducerVersion: s.ProducerVersion,
				ObservedAt: s.ObservedAt, ReceivedAt: s.ReceivedAt, ExpiresAt: orZero(s.ExpiresAt),
			})
		}
	}
	return all
}

func (b *batch) resource(r *db.AdmissionFindResourcesRow) kernel.Resource {
	resource := kernel.Resource{
		ID: r.ID, TargetID: r.TargetID, ProviderID: r.ProviderID, Name: r.Name, Version: r.Version,
		ObservedAt: r.ObservedAt, FreshUntil: orZero(r.FreshUntil),
		Facts: policy.Facts{Role: r.Role, PrivilegeClass: r.PrivilegeClass, Environment: r.Environment, Tags: r.Tags},
	}
	if a := b.accounts[r.AccountID]; a != nil {
		resource.Account = kernel.Account{
			ID: a.ID, Name: a.Name, Provider: a.Provider,
			Type: policy.ResourceType(a.ResourceType), Precondition: kernel.Precondition(a.Precondition),
		}
	}
	if r.Criticality != nil {
		resource.Facts.Criticality = new(int(*r.Criticality))
	}
	if settled, ok := b.versions[r.ID]; ok {
		resource.Version = settled
	}
	for _, id := range r.SourceIDs {
		resource.Sources = append(resource.Sources, b.source(id))
	}
	return resource
}

func orZero(t *time.Time) time.Time {
	if t == nil {
		return time.Time{}
	}
	return *t
}
