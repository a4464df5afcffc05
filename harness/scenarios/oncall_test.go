package scenarios_test

import "testing"

func TestANightOnCallByCommandLine(t *testing.T) {
	d := start(t, "--hosts", "9", "--limit", "2")
	d.run("Observing:", "agent", "observe", "a")
	d.isolate("ws1", "trial", "OBSERVED")
	d.isolate("dc1", "trial", "OBSERVED")
	d.run("Would execute: 1 Would hold: 0 Would deny: 1", "agent", "observed", "a")
	d.run("", "agent", "enforce", "a")
	d.fail("not in observe mode", "agent", "observed", "a")

	d.isolate("ws1", "T", "EXECUTED")
	d.isolate("ws2", "T", "EXECUTED")
	d.isolate("ws3", "T", "DENIED")
	d.run("fleet-isolation default tenant 2 2", "surge", "limits")
	d.fail(`there is no limit "fleet"`, "surge", "propose", "fleet", "--max", "9", "--reason", "r")
	d.fail("24 hours", "surge", "propose", "fleet-isolation", "--max", "9", "--for", "25h", "--reason", "r")
	d.run(d.URL+"/surges/", "surge", "propose", "fleet-isolation", "--max", "9", "--reason", "r")

	d.run("EB-5 endpoint.isolate ws3.demo.example READY", "resubmit", "--since", "1h")
	d.fail("how long ago", "resubmit", "--since", "yesterday")
	d.fail("reason", "resubmit", "--yes")
	d.fail("1 of 1 were not carried out", "resubmit", "--yes", "--reason", "Nobody has confirmed the surge")

	d.fail("--agent and --since", "undo", "--agent", "a")
	d.run("UNSURE endpoint.lift_isolation reason=remediated", "undo", "EB-3", "--arg", "reason=remediated")
	d.fail("no execution is ready", "undo", "--agent", "a", "--since", "1h", "--yes", "--reason", "r")
	d.run("Executed: 2", "undo", "--agent", "a", "--since", "1h", "--unsure", "--yes", "--reason", "A false alert")
	d.run("Undone by: EB-", "execution", "show", "EB-3")
	d.run("UNDO", "remedy", "list")
}
