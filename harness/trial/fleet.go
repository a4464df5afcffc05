package trial

import "fmt"

// RulesByRole lets workstations through, holds servers for a person, and denies domain controllers.
const RulesByRole = `
@id("isolate")
permit (principal, action == Action::"endpoint.isolate", resource);

@id("never-domain-controllers")
forbid (principal, action == Action::"endpoint.isolate", resource) when { resource.role == "domain_controller" };

@id("servers-need-a-person") @approval("1")
forbid (principal, action == Action::"endpoint.isolate", resource) when { resource.role == "server" };
`

// Fleet returns dc, ws1 to wsN and srv1 to srvN, each after a prefix.
func Fleet(prefix string, n int) []Host {
	hosts := []Host{{prefix + "dc", "domain_controller"}}
	for i := 1; i <= n; i++ {
		hosts = append(hosts, Host{fmt.Sprint(prefix, "ws", i), "workstation"}, Host{fmt.Sprint(prefix, "srv", i), "server"})
	}
	return hosts
}
