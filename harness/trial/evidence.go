package trial

import (
	"net/http"
	"os"
	"path/filepath"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
)

// Execution is what the gateway's administrator can see of one.
type Execution struct {
	ID, Ref, State, Charge, Attention string
	Decision                          struct {
		Reason   string
		Blocking []string
	}
	Approval struct{ State string }
	Dispatch struct{ Tier string }
	Timeline []struct{ Transitions []string }
	Command  jsontext.Value // null unless it was dispatched
	Binding  struct{ OperationID, AccountID, IntentHash, PlanHash string }
}

// Execution reads one, by id or as EB-n.
func (n *Tenant) Execution(t *T, ref string) Execution {
	var out struct{ Execution Execution }
	n.Ask(t, `query($id: ID!) { execution(id: $id) { id ref state charge attention decision { reason blocking } approval { state } dispatch { tier }
		timeline { transitions } command binding { operationId accountId intentHash planHash } } }`, Object{"id": ref}, &out)
	return out.Execution
}

// Transitions returns every state that it entered, in order.
func (e Execution) Transitions() (states []string) {
	for _, step := range e.Timeline {
		states = append(states, step.Transitions...)
	}
	return states
}

// Executions returns how many executions match a search, such as a reference.
func (n *Tenant) Executions(t *T, search string) int {
	var out struct{ Executions struct{ Edges []struct{} } }
	n.Ask(t, `query($search: String) { executions(filter: {search: $search}, first: 200) { edges { cursor } } }`, Object{"search": search}, &out)
	return len(out.Executions.Edges)
}

// WantAtProvider asks the provider what it saw of a host, since the gateway's word is not enough.
func (t *T) WantAtProvider(host string, dispatches, mutations int) {
	stats, err := t.Rig.Provider().Stats(t.Context())
	t.Must(err)
	t.Want("the provider's dispatches for "+host, stats.Dispatches[host], dispatches)
	t.Want("the provider's mutations of "+host, stats.Mutations[host], mutations)
}

// Journal returns the provider's signed journal of a command, or nil if it has none.
func (t *T) Journal(command jsontext.Value) jsontext.Value {
	answer, err := t.Rig.Provider().Journal(t.Context(), command)
	if t.Must(err); answer.Status == http.StatusNotFound {
		return nil
	}
	if answer.Status != http.StatusOK {
		t.Fatalf("the provider answered %s", answer)
	}
	return answer.Body
}

// DatabaseURL returns the address of a database in the gateway's private PostgreSQL. The gateway's own is postgres.
func (t *T) DatabaseURL(name string) string {
	// The fifth line of PostgreSQL's own lock file is the folder of its socket.
	running, err := os.ReadFile(filepath.Join(t.Rig.DataDir, "postgres", "postmaster.pid"))
	t.Must(err)
	return "postgres://interlock@/" + name + "?port=5432&host=" + strings.Split(string(running), "\n")[4]
}
