package sequencer

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/google/uuid"

	"interlock/db"
	"interlock/server/fault"
	"interlock/server/kernel"
	"interlock/server/policy"
)

// config is everything about a tenant that only Change alters.
type config struct {
	version            int64
	undoAgent          uuid.UUID
	timing             kernel.Timing
	maxHeld, maxGrants int
	tokens             map[uuid.UUID]token               // the unrevoked tokens of enabled agents
	agents             map[uuid.UUID]*kernel.Agent       // the enabled ones
	people             map[uuid.UUID]*db.ConfigPeopleRow // administrators and approvers
	surges             []db.Surge
	accounts           map[uuid.UUID]*db.Account
	sources            map[uuid.UUID]*db.ConfigSourcesRow
	sourcesByName      map[string]*db.ConfigSourcesRow
	stops              []db.ConfigStopsRow
	bundles            map[uuid.UUID]*policy.Bundle // by space
	longestWindow      time.Duration
}

type token struct {
	agent     *kernel.Agent
	expiresAt time.Time
}

// loadConfig reads the version first. If a change commits part-way, the
// version is then out of date, and the next batch loads again.
func loadConfig(ctx context.Context, q *db.Queries, tenant uuid.UUID, previous *config) (*config, error) {
	t, err := q.ConfigTenant(ctx, tenant)
	if err != nil {
		return nil, fmt.Errorf("load the tenant: %w", err)
	}
	tokens, tokensErr := q.ConfigTokens(ctx, tenant)
	agents, agentsErr := q.ConfigAgents(ctx, tenant)
	people, peopleErr := q.ConfigPeople(ctx, tenant)
	surges, surgesErr := q.ConfigSurges(ctx, tenant)
	accounts, accountsErr := q.ConfigAccounts(ctx, tenant)
	sources, sourcesErr := q.ConfigSources(ctx, tenant)
	stops, stopsErr := q.ConfigStops(ctx, tenant)
	bundles, bundlesErr := q.ConfigBundles(ctx, tenant)
	if err := errors.Join(tokensErr, agentsErr, peopleErr, surgesErr, accountsErr, sourcesErr, stopsErr, bundlesErr); err != nil {
		return nil, fmt.Errorf("load the configuration: %w", err)
	}

	c := &config{
		version:       t.ConfigVersion,
		timing:        kernel.Timing{Approval: int(t.ApprovalSeconds), Send: int(t.SendSeconds), Act: int(t.ActSeconds), Report: int(t.ReportSeconds)},
		maxHeld:       int(t.MaxPendingApprovals),
		maxGrants:     int(t.MaxOpenGrants),
		tokens:        map[uuid.UUID]token{},
		undoAgent:     tenant,
		agents:        map[uuid.UUID]*kernel.Agent{},
		people:        index(people, func(p *db.ConfigPeopleRow) uuid.UUID { return p.ID }),
		surges:        surges,
		accounts:      index(accounts, func(a *db.Account) uuid.UUID { return a.ID }),
		sources:       index(sources, func(s *db.ConfigSourcesRow) uuid.UUID { return s.ID }),
		sourcesByName: index(sources, func(s *db.ConfigSourcesRow) string { return s.Name }),
		stops:         stops,
		bundles:       map[uuid.UUID]*policy.Bundle{},
	}
	for i := range agents {
		c.addAgent(&agents[i])
	}
	for _, t := range tokens {
		if agent := c.agents[t.PrincipalID]; agent != nil {
			holder := *agent
			holder.TokenID = t.ID
			c.tokens[t.ID] = token{agent: &holder, expiresAt: t.ExpiresAt}
		}
	}
	for _, stored := range bundles {
		if err := c.addBundle(stored, previous); err != nil {
			return nil, fmt.Errorf("compile the active bundle %s: %w", stored.Hash, err)
		}
	}
	return c, nil
}

func index[K comparable, V any](rows []V, key func(*V) K) map[K]*V {
	m := make(map[K]*V, len(rows))
	for i := range rows {
		m[key(&rows[i])] = &rows[i]
	}
	return m
}

func (c *config) addAgent(a *db.ConfigAgentsRow) {
	agent := &kernel.Agent{
		ID: a.ID, Name: a.Name, Groups: slices.Compact(slices.Sorted(slices.Values(a.Groups))),
		Space: a.Space, SpaceID: a.SpaceID, Observing: a.ObservingSince != nil,
	}
	for _, path := range a.Paths {
		agent.Paths = append(agent.Paths, policy.Path(path))
	}
	c.agents[a.ID] = agent
}

// addBundle keeps a bundle that is already compiled, and with it its limits' running totals.
func (c *config) addBundle(stored db.ConfigBundlesRow, previous *config) (err error) {
	var bundle *policy.Bundle
	if previous != nil {
		bundle = previous.bundles[stored.SpaceID]
	}
	if bundle == nil || bundle.Hash != stored.Hash {
		if bundle, err = CompileStored(stored.Files); err != nil {
			return err
		}
	}
	c.bundles[stored.SpaceID] = bundle
	for _, limit := range bundle.Limits {
		c.longestWindow = max(c.longestWindow, limit.Window)
	}
	return nil
}

// CompileStored compiles a bundle from its files as the database keeps them.
func CompileStored(column []byte) (*policy.Bundle, error) {
	var files policy.Files
	if err := json.Unmarshal(column, &files); err != nil {
		return nil, err
	}
	return policy.Compile(files)
}

// caller returns the agent behind a token that is still good.
func (c *config) caller(tokenID uuid.UUID, now time.Time) (*kernel.Agent, error) {
	t, ok := c.tokens[tokenID]
	if !ok || !now.Before(t.expiresAt) {
		return nil, fault.New(fault.InvalidCredentials, "Invalid credentials")
	}
	return t.agent, nil
}

// stop returns an error if a stop covers this agent or this action. Undoing passes every stop.
func (c *config) stop(agent *kernel.Agent, action string) error {
	if agent.ID == c.undoAgent {
		return nil
	}
	for _, s := range c.stops {
		switch {
		case s.Scope == "tenant",
			s.Scope == "space" && s.Subject == agent.SpaceID.String(),
			s.Scope == "agent" && s.Subject == agent.ID.String(),
			s.Scope == "action" && s.Subject == action:
			return fault.New(fault.Stopped, "this %s has been stopped; nothing new is decided until an administrator resumes it", s.Scope)
		}
	}
	return nil
}

// approver returns a person's standing in a space, if they may decide there.
func (c *config) approver(person, space uuid.UUID) (kernel.Approver, bool) {
	a := c.people[person]
	if a == nil || !a.Approver || !Covers(a.ApproverSpaces, space) {
		return kernel.Approver{}, false
	}
	return kernel.Approver{ID: a.ID, Groups: a.ApproverGroups}, true
}

// source treats one that it does not know as revoked.
func (c *config) source(id uuid.UUID) kernel.Source {
	s := c.sources[id]
	if s == nil {
		return kernel.Source{ID: id, Revoked: true}
	}
	return kernel.Source{ID: id, Name: s.Name, Revoked: s.RevokedAt != nil}
}

// Covers reports whether a scope, such as an approver's spaces, includes an id. An empty one includes all.
func Covers(scope []uuid.UUID, id uuid.UUID) bool {
	return len(scope) == 0 || slices.Contains(scope, id)
}
