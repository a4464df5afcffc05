package demo

import (
	"context"
	"fmt"

	"interlock/server/facts"
	"interlock/server/kernel"
	"interlock/server/policy"
)

const (
	domain   = "demo.example"
	incident = "INC-1001"
	servers  = 20
)

// numbered returns resources named prefix1 to prefixN.
func numbered(prefix string, n int, known policy.Facts, criticality int) []facts.Entry {
	known.Environment, known.Criticality = "production", &criticality
	entries := make([]facts.Entry, n)
	for i := range entries {
		e := facts.Entry{ProviderID: fmt.Sprint(prefix, i+1), Facts: known, Version: "1"}
		if known.Role != "" {
			e.Hostname = e.ProviderID + "." + domain
		} else {
			e.Username = e.ProviderID + "@" + domain
		}
		entries[i] = e
	}
	return entries
}

func (s *seeder) importFleet(ctx context.Context) error {
	covering := facts.Incident{ID: incident, Severity: "high"}
	for _, batch := range []facts.Batch{
		{Account: endpoints, Entries: numbered("ws", s.Workstations, policy.Facts{Role: "workstation"}, 1)},
		{Account: endpoints, Entries: numbered("srv", servers, policy.Facts{Role: "server"}, 3)},
		{Account: endpoints, Entries: numbered("dc", 1, policy.Facts{Role: "domain_controller"}, 4)},
		{Account: identities, Entries: numbered("user", 20, policy.Facts{PrivilegeClass: "standard"}, 1)},
		{Account: identities, Entries: numbered("operator", 2, policy.Facts{PrivilegeClass: "privileged"}, 3)},
		{Account: identities, Entries: numbered("breakglass", 1, policy.Facts{PrivilegeClass: "tier0"}, 4)},
	} {
		if _, err := facts.Import(ctx, s.tx, s.by, batch); err != nil {
			return err
		}
		for i := range batch.Entries {
			covering.Targets = append(covering.Targets, kernel.Target{Kind: kernel.ByProviderID, Value: batch.Entries[i].ProviderID})
		}
	}
	_, err := facts.PutIncident(ctx, s.tx, s.by, covering)
	return err
}
