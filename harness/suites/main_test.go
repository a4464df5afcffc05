package suites_test

import (
	"log"
	"os"
	"testing"

	"interlock/harness/browser"
	"interlock/harness/driver"
	"interlock/harness/trial"
)

var people driver.Console

func TestMain(m *testing.M) {
	var err error
	if people.Browser, err = browser.Launch(); err != nil {
		log.Fatal(err)
	}
	code := m.Run()
	if err := people.Browser.Close(); err != nil {
		log.Fatal(err)
	}
	os.Exit(code)
}

func run(t *testing.T, suite trial.Suite, caller trial.Caller, only ...string) []trial.Result {
	t.Helper()
	results, err := trial.Run(t.Context(), suite, trial.Options{Only: only, Drivers: trial.Drivers{Caller: caller, People: people}})
	if err != nil {
		t.Fatal(err)
	}
	return results
}
