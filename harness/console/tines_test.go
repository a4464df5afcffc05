package console

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"testing"

	"github.com/mxschmitt/playwright-go"

	"interlock/harness/browser"
	"interlock/harness/rig"
)

var storyNeeds = regexp.MustCompile(`(?:RESOURCE|CREDENTIAL)\.(\w+)`)

func TestAnAgentsDrawerOffersItsStoriesAndAllThatTheyNeed(t *testing.T) {
	t.Parallel()
	administer(t, demo, `mutation { createAgent(input: {name: "both paths", paths: [EXECUTE, GATE]}) { id } }`, nil)
	tab := signedIn(t, demo, demo.Admin, browser.Phone, "/agents?open=both+paths")
	for label, file := range map[string]string{"Governed action": "governed-action", "Gate": "gate", "AI caller": "ai-caller"} {
		download, err := tab.ExpectDownload(func() error {
			return tab.GetByRole("link", playwright.PageGetByRoleOptions{Name: label + " story"}).Click()
		})
		must(t, err)
		path, err := download.Path()
		must(t, err)
		export, err := os.ReadFile(path)
		must(t, err)
		if name := download.SuggestedFilename(); name != "interlock-"+file+".json" || len(export) == 0 {
			t.Errorf("%s came as %s, of %d bytes", label, name, len(export))
		}
		for _, need := range storyNeeds.FindAllStringSubmatch(string(export), -1) {
			must(t, tab.Sees(need[1]))
		}
	}
	inspect(t, tab, "tines-phone")

	commands, err := tab.GetByText("interlock key generate").InnerText()
	must(t, err)
	binary, err := rig.Binary()
	must(t, err)
	shell := exec.CommandContext(t.Context(), "sh", "-ec", commands)
	shell.Dir, shell.Env = t.TempDir(), []string{"PATH=" + filepath.Dir(binary), "INTERLOCK_URL=" + demo.URL, "INTERLOCK_TOKEN=" + demo.AdminToken}
	if out, err := shell.CombinedOutput(); err != nil {
		t.Errorf("the commands failed: %v: %s", err, out)
	}
}
