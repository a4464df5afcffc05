package cli_test

import (
	"strings"
	"testing"

	"interlock/server/identity"
)

func TestASourceIsRegisteredRotatedAndRevokedByName(t *testing.T) {
	sh := newShell(t)
	works := func(token string) bool {
		_, err := identity.Authenticate(t.Context(), sh.Queries, strings.TrimSpace(token))
		return err == nil
	}
	sh.run(1, "source register edr --kind signal --lifetime 0s", "lifetime")
	sh.run(1, "source register edr --kind signal --account nowhere", `no account "nowhere"`)
	first := sh.run(0, "source register edr --kind signal --account endpoints --agent story --attests-liveness", "for edr", "not be shown again")
	sh.run(1, "source register edr --kind signal", "already exists")
	sh.run(0, "source list", "edr SIGNAL endpoints story true 50 300 - false")
	sh.run(0, "source update edr --all-agents --no-attests-liveness", "Only accounts: endpoints Liveness: false")
	sh.run(1, "source update edr --freshness 1h", "max_age")
	sh.run(0, "source signals edr --host ws1", "No such signals")

	second := sh.run(0, "source rotate edr")
	if !works(first) || !works(second) {
		t.Error("both tokens should work during the overlap")
	}
	third := sh.run(0, "source rotate edr --overlap 0s")
	if works(first) || works(second) || !works(third) {
		t.Error("only the newest token should work once there is no overlap")
	}
	if sh.run(0, "source revoke edr", "Revoked:"); works(third) {
		t.Error("a revoked source's token works")
	}
	sh.run(1, "source rotate edr", "was revoked")

	sh.run(0, "source register cmdb --kind inventory --rank 70 --freshness 2d")
	sh.run(0, "source show cmdb", "Rank: 70 Fresh (s): 172800")
	sh.run(0, "source show manual", "Last wrote:", "Stale: false")
	sh.run(0, "source forget manual", "Resources forgotten: 4")
}
