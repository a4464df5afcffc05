package cli_test

import "testing"

func TestTwoAccountsAreLinkedFromTheCommandLine(t *testing.T) {
	sh := newShell(t)
	sh.run(0, "account create edr --provider edr --type endpoint --connector none")
	sh.run(0, "account create directory --provider idp --type identity --connector none")
	sh.run(0, "inventory link-accounts endpoints --to edr --dry-run", "Linked: 0", "Unmatched: 4", "Nothing was changed")
	sh.run(0, "inventory link-accounts edr --to endpoints --json", `"alreadyLinked": 0`)
	sh.run(1, "inventory link-accounts edr --to edr", "must be another account")
	sh.run(1, "inventory link-accounts edr --to directory", "another type of resource")
	sh.run(1, "inventory link-accounts edr --to nowhere", "nowhere")
}
