package scenarios_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"interlock/harness/rig"
)

func TestAnInventoryIsTriedImportedClassifiedAndRetiredByCommandLine(t *testing.T) {
	d := start(t, "--hosts", "1")
	list := d.write("fleet.csv", "\ufeffOur fleet\r\nProvider ID;Hostname;Role\r\nid-1;ad1.demo.example;\r\nid-2;kiosk.demo.example;Workstation\r\n")
	d.run("It would import 2 resources (Interlock format): 2 added", "inventory", "import", list, "--account", "endpoints", "--dry-run")
	d.fail("nothing was imported; line 3: role", "inventory", "import", d.write("bad.csv", "provider_id,hostname,role\nid-2,kiosk,workstation\nid-3,x,laptop\n"), "--account", "endpoints")
	d.fail(`there is no account "endpoint"`, "inventory", "import", list, "--account", "endpoint")
	d.isolate("kiosk", "T", "INVALID_TARGET")

	d.run("2 added, 0 changed, 0 unchanged, 0 retired", "inventory", "import", list, "--account", "endpoints")
	d.run(`"unchanged": 2`, "inventory", "import", list, "--account", "endpoints", "--json")
	d.isolate("kiosk", "T", "EXECUTED")
	d.run("ad1.demo.example", "inventory", "list", "--unknown")

	d.fail(`unknown field "rol"`, "inventory", "classify", d.write("typo.yaml", "- { when: { name: ad* }, set: { rol: server } }"), "--account", "endpoints")
	d.run("Unknown: 0", "inventory", "classify", d.write("rules.yaml", "- { when: { name: ad* }, set: { role: Domain Controller } }"), "--account", "endpoints")
	d.run("Role: domain_controller", "inventory", "show", "ad1")
	d.isolate("ad1", "T", "DENIED")

	d.run("Covers: 2 Fits none or several: nowhere", "incident", "put", "INC-7", "kiosk", "user1@demo.example", "nowhere")
	d.run("INC-7 open unknown 2 manual", "incident", "list")
	d.run("Retired:", "inventory", "retire", "endpoints/id-2")
	d.isolate("kiosk", "U", "INVALID_TARGET")
	d.run("kiosk", "inventory", "restore", "kiosk")
	d.isolate("kiosk", "U", "EXECUTED")
}

func TestAnAdministratorSignsAndSettlesInOneStep(t *testing.T) {
	d := start(t, "--hosts", "2")
	d.run("", "settings", "set", "--act-window", "1s")
	for i, algorithm := range []string{"ed25519", "es256"} {
		request := rig.Isolate([]string{"ws1", "ws2"}[i], "T")
		request.Operation = "gate.endpoint.isolate"
		ref := must(d.Agent(d.Agents.Gate).Execute(t.Context(), request)).RequestRef
		key := d.Path(algorithm)
		settle := []string{"settle", ref, "--not-executed", "--key", key, "--reason", "The story never ran."}

		d.run("Private key:", "key", "generate", "--algorithm", algorithm, "--out", key)
		d.fail("choose another name", "key", "generate", "--out", key)
		d.fail("is a private key", "key", "register", key)
		d.fail("interlock key register", settle...)
		d.run(d.Admin.Email, "key", "register", key+".pub", "--key-id", algorithm)
		d.eventually("it needs attention", func() bool { return strings.Contains(d.run("", "execution", "list", "--attention"), ref) })
		d.fail("the provider gave no proof", "settle", ref, "--reason", "Asking.")
		d.run("State: FAILED_NOT_EXECUTED Why: The command was cancelled before it ran. Evidence: ATTESTED Charge: NONEXECUTION", settle...)

		d.run("Retired:", "key", "retire", algorithm)
		if mode := must(os.Stat(key)).Mode(); mode != 0o600 || strings.Contains(d.run("", "key", "list"), algorithm) {
			t.Fatalf("the key has mode %s, or is still listed", mode)
		}
	}
}

func TestPolicyGoesFromAStarterThroughCIToTheGateway(t *testing.T) {
	d := start(t, "--hosts", "1")
	dir := d.Path("policy")
	d.run("Wrote", "bundle", "init", dir, "--endpoints", "endpoints", "--identities", "identities")
	d.fail("already holds", "bundle", "init", dir)
	d.run("12 passed, 0 failed", "bundle", "test", dir, "--url", "http://127.0.0.1:1")
	d.run("+@id(\"release-needs-a-person\")", "bundle", "diff", dir)

	ci := strings.TrimSpace(d.run("ilk_ci_", "token", "create", "--ci"))
	must(d.CLIAs(t.Context(), ci, "bundle", "activate", dir, "--git-commit", "0123abc"))
	if _, err := d.CLIAs(t.Context(), ci, "stop"); err == nil {
		t.Fatal("a CI token stopped the tenant")
	}
	d.run("ACTIVE default 0123abc", "bundle", "list")
	d.run("Wrote", "bundle", "pull", d.Path("pulled"))
	d.run("", "bundle", "diff", dir, d.Path("pulled"), "--exit-code")

	manifest := filepath.Join("policy", "bundle.yaml")
	d.write(manifest, strings.Replace(string(must(os.ReadFile(d.Path(manifest)))), "max: 20", "max: 200", 1))
	d.fail("FAIL Another agent's twenty hosts fill the fleet's limit: expected DENY by fleet-isolation, got ELIGIBLE", "bundle", "test", dir)
	d.fail("the bundles differ", "bundle", "diff", dir, "--exit-code")
}

func TestARequestCanBeTriedFromTheCommandLine(t *testing.T) {
	d := start(t, "--hosts", "1")
	d.fail("needs an agent's token", "execute", "endpoint.isolate", "ws1")
	agent := d
	agent.Rig = new(*d.Rig)
	agent.AdminToken = d.Agents.A
	agent.run("State: EXECUTED", "execute", "identity.reset_password", "user1@demo.example", "--arg", "require_change_at_next_sign_in=true")
	agent.fail("arguments.reason", "execute", "endpoint.lift_isolation", "ws1")
	agent.fail("was not executed", "execute", "endpoint.isolate", "dc1")

	held, waited := d.isolate("srv1", "T", "PENDING_APPROVAL"), make(chan []byte)
	go func() {
		out, _ := agent.CLI(t.Context(), "execute", "endpoint.isolate", "srv1.demo.example", "--reference", "T", "--wait", "--json")
		waited <- out
	}()
	d.approve(held)
	if out := <-waited; !strings.Contains(string(out), `"state": "EXECUTED"`) {
		t.Fatalf("%s", out)
	}
}
