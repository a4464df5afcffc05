package chaos

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"

	"github.com/go-json-experiment/json"

	"interlock/harness/rig"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func TestPromisesHoldThroughEveryKindOfFault(t *testing.T) {
	t.Parallel()
	result, err := Run(t.Context(), Options{Seed: 1, Requests: 2000, Faults: len(faults), Progress: t.Output()})
	if err != nil {
		t.Fatal(err)
	}
	t.Log(result)
	if len(result.Violations) > 0 {
		t.Fail()
	}
	for _, reached := range []string{"effects", "answers: denied by a limit", "events: execution.decided", "commit acknowledgements dropped"} {
		if result.Counts[reached] == 0 {
			t.Errorf("the run has no %s", reached)
		}
	}
}

// The bug shows only under faults, and the log of it verifies and replays.
func TestTheCheckerCatchesAGatewayThatSendsAgainWhenInDoubt(t *testing.T) {
	t.Parallel()
	const send = "result, connected := c.call(ctx, command.ProviderOperation, c.dispatchToken, command)\n"
	binary := plant(t, "integrations/httpconnector/connector.go", send,
		send+"if result.Record == nil { result, _ = c.call(ctx, command.ProviderOperation, c.dispatchToken, command) }\n")
	result, err := Run(t.Context(), Options{Binary: binary, Seed: 1, Requests: 1000, Faults: 3, Progress: t.Output()})
	if err != nil {
		t.Fatal(err)
	}
	if !slices.Contains(broken(result.Violations), AtMostOnce) {
		t.Fatal(result)
	}
}

// plant builds the product with one edit, and leaves the checkout as it is.
func plant(t *testing.T, file, old, edited string) (binary string) {
	root, dir := must(rig.Checkout()), t.TempDir()
	source := must(os.ReadFile(filepath.Join(root, file)))
	if bytes.Count(source, []byte(old)) != 1 {
		t.Fatalf("%s no longer has the line to edit: %s", file, old)
	}
	write := func(name string, content []byte) string {
		path := filepath.Join(dir, name)
		if err := os.WriteFile(path, content, 0o600); err != nil {
			t.Fatal(err)
		}
		return path
	}
	replace := map[string]string{filepath.Join(root, file): write("planted.go", bytes.Replace(source, []byte(old), []byte(edited), 1))}
	binary = filepath.Join(dir, "interlock")
	build := exec.CommandContext(t.Context(), "go", "build", "-o", binary, "-overlay", write("overlay.json", must(json.Marshal(map[string]any{"Replace": replace}))), "./cmd/interlock")
	build.Dir = root
	if out, err := build.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	return binary
}

func broken(violations []Violation) (promises []Promise) {
	for _, v := range violations {
		promises = append(promises, v.Promise)
	}
	slices.Sort(promises)
	return slices.Compact(promises)
}
