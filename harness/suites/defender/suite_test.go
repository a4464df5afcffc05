package defender_test

import (
	"testing"

	"interlock/harness/driver"
	"interlock/harness/suites/defender"
	"interlock/harness/trial"
)

func TestTheDefenderSuitePassesOverPlainHTTP(t *testing.T) {
	t.Parallel()
	trial.Test(t, defender.Suite, trial.Options{Drivers: driver.HTTP})
}
