package chaos

import (
	"fmt"
	"time"
)

const (
	workstations = 200
	servers      = 20

	fleetWindow = time.Second
	agentWindow = 3 * time.Second
)

// limits is a bundle's two hard limits: executions for the tenant, and distinct targets for each agent.
type limits struct{ fleet, agent int }

// variants are the bundles that the load switches between.
var variants = []limits{{fleet: 60, agent: 45}, {fleet: 40, agent: 30}}

func (l limits) files() map[string]string {
	return map[string]string{
		"bundle.yaml": fmt.Sprintf(`operations:
  endpoint.isolate: { action: endpoint.isolate, account: endpoints }
  gate.endpoint.isolate: { action: endpoint.isolate, account: endpoints, path: gate }
limits:
  - { id: fleet, actions: [endpoint.isolate], scope: tenant, count: executions, window: %s, max: %d }
  - { id: agent, actions: [endpoint.isolate], scope: agent, window: %s, max: %d }
`, fleetWindow, l.fleet, agentWindow, l.agent),
		"rules.cedar": `@id("isolate")
permit (principal, action == Action::"endpoint.isolate", resource);

@id("never-domain-controllers")
forbid (principal, action == Action::"endpoint.isolate", resource) when { resource.role == "domain_controller" };

@id("only-workstations-unattended") @approval("1")
forbid (principal, action == Action::"endpoint.isolate", resource) unless { resource.role == "workstation" };
`,
	}
}
