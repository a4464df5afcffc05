package graphtest

import (
	"interlock/db"
	"interlock/server/activity"
	"interlock/server/identity"
	"interlock/server/kernel"
	"interlock/server/remedies"
	"interlock/server/surges"
)

// NewObserver adds an agent in observe mode.
func (t *Tenant) NewObserver() db.Agent {
	agent, err := identity.CreateAgent(t.server.t.Context(), t.server.DB, t.system, identity.NewAgent{Name: t.Fresh(), Observing: true})
	t.server.must(err)
	return agent
}

// NewSurge has a new administrator propose one.
func (t *Tenant) NewSurge() db.Surge {
	surge, err := surges.Propose(t.server.t.Context(), t.server.DB, t.newAdmin(), surges.Proposal{Limit: "fleet", Max: 2000, Seconds: 60, Reason: "an outbreak"})
	t.server.must(err)
	return surge
}

// NewRemedy has a new administrator resubmit a denied request. Nothing here works through it.
func (t *Tenant) NewRemedy() db.Remedy {
	desk := remedies.Desk{DB: t.server.DB, Activity: activity.Reader{Queries: t.Queries, Gateway: t.server.Gateway}}
	scope := remedies.Scope{Kind: kernel.Resubmit, Filter: activity.Filter{Search: t.Ask("dc1", "").Ref()}}
	remedy, err := desk.Start(t.server.t.Context(), t.newAdmin(), scope, nil, "once more")
	t.server.must(err)
	return remedy
}

func (t *Tenant) newAdmin() identity.Principal {
	by, person := t.system, t.NewPerson(t.Fresh(), "", identity.Admin)
	by.ID, by.Name = person.ID, person.Email
	return by
}
