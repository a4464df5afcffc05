package tines

import (
	"net/http"
	"net/http/httptest"
	"reflect"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"
)

// What the stories do is tested by the trials, in harness/suites. These tests hold their form.

type export struct {
	Agents []struct {
		Type, Name, GUID string
		Options          map[string]any
	}
	DiagramLayout string
	DiagramNotes  []struct{ Content string }
}

func download(t *testing.T, name string) (e export) {
	t.Helper()
	mux, answer := http.NewServeMux(), httptest.NewRecorder()
	Routes(mux)
	mux.ServeHTTP(answer, httptest.NewRequest(http.MethodGet, "/tines/interlock-"+name+".json", nil))
	if err := json.Unmarshal(answer.Body.Bytes(), &e, json.MatchCaseInsensitiveNames(true)); err != nil || !strings.HasPrefix(answer.Header().Get("Content-Disposition"), "attachment") {
		t.Fatalf("%s answered %d %v: %v", name, answer.Code, answer.Header(), err)
	}
	return e
}

func TestEachExportIsLegibleGuardedAndFreeOfSecrets(t *testing.T) {
	t.Parallel()
	for _, name := range []string{"governed-action", "gate", "ai-caller"} {
		e := download(t, name)
		var layout map[string][2]int
		if err := json.Unmarshal([]byte(e.DiagramLayout), &layout); err != nil || len(layout) != len(e.Agents) || len(e.DiagramNotes) == 0 {
			t.Fatalf("%s places %d of %d actions, and has %d notes: %v", name, len(layout), len(e.Agents), len(e.DiagramNotes), err)
		}
		for i, a := range e.Agents {
			at := layout[a.GUID]
			for _, earlier := range e.Agents[:i] {
				if other := layout[earlier.GUID]; max(at[0]-other[0], other[0]-at[0]) < 240 && max(at[1]-other[1], other[1]-at[1]) < 105 {
					t.Errorf("%s: %s overlaps %s", name, a.Name, earlier.Name)
				}
			}
			switch o := a.Options; a.Type {
			case "Agents::WebhookAgent":
				if o["path"] != "" || o["secret"] != "" {
					t.Errorf("%s: %s has a path or a secret", name, a.Name)
				}
			case "Agents::HTTPRequestAgent":
				token := o["headers"].(map[string]any)["Authorization"].(string)
				credential, named := strings.CutPrefix(strings.TrimSuffix(token, ">>"), "Bearer <<CREDENTIAL.")
				if !named || !strings.Contains(e.DiagramNotes[0].Content, "`"+credential+"`") || o["emit_failure_event"] != true {
					t.Errorf("%s: %s must use a credential that the note names, and emit failure events", name, a.Name)
				}
			}
		}
	}
}

func TestBothGovernedStoriesAskInTheSameWay(t *testing.T) {
	t.Parallel()
	options := func(name string) map[string]any {
		shared := map[string]any{}
		for _, a := range download(t, name).Agents {
			delete(a.Options, "headers")
			shared[a.Name] = a.Options
		}
		return shared
	}
	execute, gate := options("governed-action"), options("gate")
	for _, name := range []string{"Prepare", "Ask Interlock", "Answer", "Wait 30 seconds"} {
		if execute[name] == nil || !reflect.DeepEqual(execute[name], gate[name]) {
			t.Errorf("%s differs", name)
		}
	}
}
