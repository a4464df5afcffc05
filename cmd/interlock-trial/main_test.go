package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"
)

func TestAllCasesPassAndAreReported(t *testing.T) {
	t.Parallel()
	command := runCommand{Out: filepath.Join(t.TempDir(), "new")}
	if err := command.Run(t.Context()); err != nil {
		t.Fatalf("%v\nFor screenshots and traces, run those cases with make trial.", err)
	}
	var summary struct {
		Scenarios []map[string]string `json:"scenarios"`
	}
	text, _ := os.ReadFile(filepath.Join(command.Out, "report.json"))
	if err := json.Unmarshal(text, &summary); err != nil || len(summary.Scenarios) != 72 {
		t.Fatalf("report.json has %d scenarios: %v", len(summary.Scenarios), err)
	}
	page, _ := os.ReadFile(filepath.Join(command.Out, "report.html"))
	for _, s := range summary.Scenarios {
		if s["status"] != "passed" || s["expected"] == "" || s["observed"] == "" || !strings.Contains(string(page), `id="`+s["id"]+`"`) {
			t.Errorf("%v is incomplete, or is not on the page", s)
		}
	}
	for _, want := range []string{"72 of 72 passed", "No live Tines tenant", "PostgreSQL", "Chromium", "interlock-gate.json", "data:image/png"} {
		if !strings.Contains(string(page), want) {
			t.Errorf("the page lacks %q", want)
		}
	}
	// Redaction is the last guard. A case that passes should not need it.
	if strings.Contains(string(page), "[redacted]") {
		t.Error("a case quoted a secret")
	}
}

func TestAChoiceOfNothingIsRefusedBeforeAnythingStarts(t *testing.T) {
	t.Parallel()
	for want, command := range map[string]runCommand{
		`no suite "tines"`: {Suite: []string{"tines"}},
		`no case "E27"`:    {Case: []string{"e01", "e27"}},
		`no case "G01"`:    {Suite: []string{"defender"}, Case: []string{"G01"}},
	} {
		if err := command.Run(t.Context()); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}
