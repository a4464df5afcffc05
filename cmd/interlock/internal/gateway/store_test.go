package gateway_test

import (
	"os"
	"strings"
	"sync"
	"testing"

	"interlock/cmd/interlock/internal/gateway"
	"interlock/db/dbtest"
)

func TestOnlyTheFirstGatewayOnADatabaseMakesAKey(t *testing.T) {
	t.Parallel()
	url := dbtest.URL(t)
	open := func(dir string) error {
		store, err := gateway.OpenStore(t.Context(), gateway.StoreOptions{DatabaseURL: url, DataDir: dir})
		if err != nil {
			return err
		}
		return store.Close()
	}
	dirs, errs := []string{t.TempDir(), t.TempDir(), t.TempDir()}, make([]error, 3)
	var starting sync.WaitGroup
	for i, dir := range dirs {
		starting.Go(func() { errs[i] = open(dir) })
	}
	starting.Wait()

	var started []string
	for i, dir := range dirs {
		if errs[i] == nil {
			started = append(started, dir)
		} else if left := must(os.ReadDir(dir)); len(left) > 0 || !strings.Contains(errs[i].Error(), dir+" has no master.key") {
			t.Errorf("a gateway left %v after: %v", left, errs[i])
		}
	}
	if len(started) != 1 {
		t.Fatalf("%d gateways started: %v", len(started), errs)
	}
	if err := open(started[0]); err != nil {
		t.Errorf("the first gateway did not start again: %v", err)
	}
}
