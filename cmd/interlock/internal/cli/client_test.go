package cli_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"

	"interlock/cmd/interlock/internal/cli"
	"interlock/graph/graphtest"
	"interlock/server/identity"
)

// shell runs client commands as a tenant's administrator.
type shell struct {
	*graphtest.Tenant
	t      *testing.T
	server *graphtest.Server
	flags  []string
	stdin  string
}

func newShell(t *testing.T) *shell {
	t.Helper()
	t.Parallel()
	server := graphtest.Start(t)
	sh := &shell{Tenant: server.NewTenant("home"), t: t, server: server}
	file := filepath.Join(t.TempDir(), "token")
	sh.write(file, sh.Token(identity.PersonalToken, sh.Email("admin"))+"\r\n")
	sh.flags = []string{"--url", server.URL + "/", "--token-file", file}
	return sh
}

func (sh *shell) write(path, content string) {
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		sh.t.Fatal(err)
	}
}

// run checks a command's exit code and that it prints each of wants. It returns standard output.
func (sh *shell) run(code int, line string, wants ...string) string {
	sh.t.Helper()
	var out, errOut strings.Builder
	got := cli.Run(sh.t.Context(), slices.Concat(strings.Fields(line), sh.flags), &cli.Terminal{In: strings.NewReader(sh.stdin), Out: &out, Err: &errOut})
	printed := out.String() + errOut.String()
	sh.t.Logf("$ interlock %s\n%s", line, printed)
	if got != code {
		sh.t.Errorf("%s: exit %d, want %d", line, got, code)
	}
	for _, want := range wants {
		if !strings.Contains(strings.Join(strings.Fields(printed), " "), want) {
			sh.t.Errorf("%s: did not print %q", line, want)
		}
	}
	return out.String()
}

func TestAnAdministratorConfiguresATenantByName(t *testing.T) {
	sh := newShell(t)
	sh.run(0, "space create lab", "lab")
	sh.run(1, "space create lab", `interlock: space "lab" already exists`)
	sh.run(0, "space list", "default", "lab")
	sh.run(0, "agent create bot --space lab --group soc --path gate", "Space: lab Groups: soc Paths: GATE")
	sh.run(0, "agent update bot --no-groups", "Space: lab Paths: GATE")
	sh.run(0, "agent disable bot", "Disabled:")
	sh.run(1, "token create --agent bot", "is disabled")
	sh.run(0, "agent enable bot")
	sh.run(0, "agent list", "bot lab - GATE -")
	sh.run(0, "agent create plain", "Space: default Paths: EXECUTE")
	sh.run(0, "agent show plain", "Name: plain")
	sh.run(2, "agent create", "see interlock agent create --help")
	sh.run(0, "settings set --approval-deadline 2m", "Approval deadline (s): 120 Send deadline (s): 30")
	sh.run(0, "settings", "120")

	sh.stdin = graphtest.Password + "\n"
	sh.run(0, "person create oncall@home.example --role approver --space lab --password-file -", "HUMAN_APPROVER Only in: lab")
	sh.server.SignIn("oncall@home.example")
	sh.run(0, "person update oncall@home.example --all-spaces --group tier0", "HUMAN_APPROVER Groups: tier0")
	sh.run(0, "person list", "oncall@home.example", "reviewer@home.example")
	sh.run(0, "person reset-password oncall@home.example --password-file -")
	sh.run(0, "person remove oncall@home.example", "Removed: oncall@home.example")
	sh.run(1, "person remove admin@home.example", "last administrator")

	sh.stdin = `{"journal_key": "0123456789abcdef"}`
	sh.run(0, "account create edr --provider edr --type endpoint --set key_id=k1 --secrets-file -", "key_id=k1")
	sh.run(1, "account update edr --set url="+sh.server.ProviderURL, "must be given again")
	sh.run(0, "account update edr --secrets-file - --set url="+sh.server.ProviderURL, "key_id=k1 url=http")
	sh.run(0, "account update edr --connector none", "Connector: none")
	sh.run(0, "account list", "edr", "endpoints")
}

func TestANewTokenIsAloneOnStandardOutput(t *testing.T) {
	sh := newShell(t)
	holder, err := identity.Authenticate(t.Context(), sh.Queries, strings.TrimSuffix(sh.run(0, "token create --agent story --lifetime 7d"), "\n"))
	if err != nil || holder.Name != "story" {
		t.Fatal(holder, err)
	}
	id := holder.Credential.ID.String()
	sh.run(0, "token rotate "+id, "ilk_agent_")
	sh.run(0, "token list", id, "PERSONAL")
	sh.run(0, "token list --agent story", id)
	sh.run(0, "token revoke "+id, "Revoked:")
	sh.write(sh.flags[3], "ilk_personal_WRONG")
	sh.run(1, "token list", "refused the token")
}

func TestStopsAreSetListedAndLifted(t *testing.T) {
	sh := newShell(t)
	sh.run(0, "stop --agent story --reason looping", "Stopped: AGENT Name: story")
	sh.run(0, "stop", "Stopped: TENANT")
	sh.run(1, "stop --action endpoint.isolat", "endpoint.isolate")
	sh.run(0, "resume", "Resumed: TENANT", "Other stops are still in force")
	sh.run(0, "stop --list", "AGENT story admin@home.example", "looping")
	sh.run(0, "resume --agent story")
	sh.run(0, "stop --list", "Nothing is stopped.")
}

func TestABundleIsNamedByFolderOrHashAndItsProblemsByLine(t *testing.T) {
	sh := newShell(t)
	dir := t.TempDir()
	rules := filepath.Join(dir, "rules.cedar")
	sh.write(filepath.Join(dir, "bundle.yaml"), graphtest.Bundle["bundle.yaml"])
	sh.write(rules, strings.Replace(graphtest.Bundle["rules.cedar"], `"server"`, `"sever"`, 1))
	sh.run(0, "bundle create "+dir, "DRAFT")
	sh.run(1, "bundle validate "+dir, rules+":3: ")
	sh.run(1, "bundle activate "+dir, rules+":3: ")

	sh.write(rules, `@id("all") permit (principal, action, resource);`)
	sh.run(0, "bundle activate "+dir, "ACTIVE")
	if state := sh.Ask("dc1", "").State; state != "EXECUTED" {
		t.Errorf("under the new bundle: %s", state)
	}
	first := graphtest.Bundle.Hash()[:12]
	sh.run(0, "bundle list", first+" VALIDATED", "DRAFT")
	sh.run(0, "bundle activate "+first, "ACTIVE")
	sh.run(1, "bundle validate ./nowhere", "is not a folder")
	sh.run(1, "bundle create "+t.TempDir(), "bundle.yaml")
}

func TestCallersTextCannotDriveTheTerminal(t *testing.T) {
	sh := newShell(t)
	sh.Ask("srv1", `, "claimed_context": {"justification": "\u001b[2J\u009b\u202e\nState: EXECUTED"}`)
	text := sh.run(0, "execution show EB-1", "PENDING_APPROVAL", "Role: server", `unverified Justification: \x1b[2J\u009b\u202e\nState`)
	if text += sh.run(0, "execution show EB-1 --json"); strings.ContainsAny(text, "\x1b\u009b\u202e") {
		t.Errorf("control characters in %q", text)
	}
	sh.run(0, "approval list", "EB-1 PENDING endpoint.isolate srv1.test.example story")
}

func TestListsFollowPagesUpToTheLimit(t *testing.T) {
	sh := newShell(t)
	for range 205 {
		sh.Ask("dc1", "")
	}
	sh.run(0, "execution list --limit 2", "EB-205", "EB-204", "There are more")
	for line, want := range map[string]int{"--limit 0 --state denied": 205, "--limit 201": 201, "ws1": 0} {
		var listed []any
		if err := json.Unmarshal([]byte(sh.run(0, "execution list --json "+line)), &listed); err != nil || listed == nil || len(listed) != want {
			t.Errorf("%s: %d executions, %v", line, len(listed), err)
		}
	}
}

func TestRulesThatABundleLeavesOutAreNamed(t *testing.T) {
	sh, dir := newShell(t), t.TempDir()
	sh.run(0, "bundle init "+dir)
	if err := os.Mkdir(filepath.Join(dir, "rules"), 0o700); err != nil {
		t.Fatal(err)
	}
	var warnings []string
	for _, name := range []string{"rules/controllers.cedar", "servers.cedar.txt"} {
		sh.write(filepath.Join(dir, name), `@id("never") forbid (principal, action, resource);`)
		warnings = append(warnings, name+": warning: these rules do not apply")
	}
	for _, command := range []string{"test", "diff", "activate"} {
		sh.run(0, "bundle "+command+" "+dir, warnings...)
	}
}
