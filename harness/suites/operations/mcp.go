package operations

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/go-json-experiment/json"

	"interlock/harness/rig"
	"interlock/harness/trial"
)

func overMCP(t *trial.T) {
	s := newSite(t)
	s.AddAccount(t, "endpoints", t.Rig.ProviderURL)
	s.AddHosts(t, "endpoints", trial.Fleet("mcp", 1)...)
	s.Activate(t, "operations:\n  contain: { action: endpoint.isolate, account: endpoints }\n", trial.RulesByRole)

	var list struct {
		Tools []struct{ Name, Description string }
	}
	s.mcp(t, &list)
	t.Want("tools", len(list.Tools), 3)
	t.Want("execute lists the agent's operation", strings.Contains(list.Tools[0].Description, "- contain:"), true)

	ask := func(host, state, advice string) rig.View {
		request := rig.Request{Operation: "contain", Target: rig.Target{Kind: "hostname", Value: host}, Reference: "case-8"}
		view := s.tool(t, "execute", trial.Object{"request": request}, advice)
		t.Want(host+" over MCP", view.State, state)
		overREST := s.ask(t, "contain", "hostname", host, "case-8")
		overREST.Answer = rig.Answer{}
		t.Want(host+" asked again over REST is the same execution", overREST, view)
		return view
	}
	ask("mcpws1", "EXECUTED", "Done")
	ask("mcpdc", "DENIED", "Do not retry")
	held := ask("mcpsrv1", "PENDING_APPROVAL", "a person must approve")
	t.WantAtProvider("mcpsrv1", 0, 0)

	t.Drivers.People.Decide(t, s.Reviewer, held.ApprovalURL, true)
	approved := s.tool(t, "execution_status", trial.Object{"execution_id": held.ExecutionID, "wait_seconds": 30}, "Done")
	t.Want("once approved", []string{approved.State, approved.ApprovalState}, []string{"EXECUTED", "CONSUMED"})
	t.Want("executions in all", s.Executions(t, "case-8"), 3)
	t.WantAtProvider("mcpws1", 1, 1)
	t.WantAtProvider("mcpsrv1", 1, 1)
	t.WantAtProvider("mcpdc", 0, 0)
}

// tool calls one, and checks what its answer tells the model to do.
func (s *site) tool(t *trial.T, name string, arguments trial.Object, advice string) rig.View {
	encoded, err := json.Marshal(arguments)
	t.Must(err)
	var result struct {
		StructuredContent struct {
			rig.View
			Next string
		}
	}
	s.mcp(t, &result, name, string(encoded))
	if next := result.StructuredContent.Next; !strings.Contains(next, advice) {
		t.Fatalf("%s advised %q, and not %q", name, next, advice)
	}
	return result.StructuredContent.View
}

// mcp runs the official TypeScript client, which is among the console's npm packages.
func (s *site) mcp(t *trial.T, result any, args ...string) {
	root, err := rig.Checkout()
	t.Must(err)
	var complaint strings.Builder
	client := exec.CommandContext(t.Context(), "node", append([]string{filepath.Join(root, "console-spa", "scripts", "mcp-client.js")}, args...)...)
	client.Env, client.Stderr = append(os.Environ(), "INTERLOCK_URL="+t.Rig.URL, "INTERLOCK_TOKEN="+s.agent.Token), &complaint
	out, err := client.Output()
	if err != nil {
		t.Fatalf("the MCP client failed (make node-packages installs it): %v\n%s", err, &complaint)
	}
	t.Must(json.Unmarshal(out, result, json.MatchCaseInsensitiveNames(true)))
}
