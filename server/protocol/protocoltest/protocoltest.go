// Package protocoltest makes commands for tests of either end of the provider protocol.
package protocoltest

import (
	"github.com/google/uuid"

	"interlock/server/protocol"
	"interlock/server/wire"
)

// Account is the account of every command made here.
var Account = uuid.New()

// Isolate returns a new, complete command to isolate a host at any version.
func Isolate(host string) protocol.Command {
	return protocol.Command{
		Version: protocol.Version, TenantID: uuid.New(), AccountID: Account, CanonicalTargetID: uuid.New(),
		Provider: "mock_crowdstrike", Action: "endpoint.isolate", ProviderOperation: "contain", ResourceProviderID: host,
		OperationID: uuid.New(), ExecutionID: uuid.New(), IntentHash: wire.Hash([]byte("intent")), PlanHash: wire.Hash([]byte("plan")),
	}
}
