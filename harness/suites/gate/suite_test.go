package gate_test

import (
	"testing"

	"interlock/harness/driver"
	"interlock/harness/suites/gate"
	"interlock/harness/trial"
)

func TestTheGateSuitePassesOverPlainHTTP(t *testing.T) {
	trial.Test(t, gate.Suite, trial.Options{Drivers: driver.HTTP})
}
