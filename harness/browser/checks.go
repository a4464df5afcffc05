package browser

import (
	"fmt"
	"os"
	"path/filepath"

	"github.com/mxschmitt/playwright-go"
)

// AwaitData waits until nothing on the page is loading.
func (t *Tab) AwaitData() error {
	return t.Locator("[aria-busy=true]").First().WaitFor(playwright.LocatorWaitForOptions{State: playwright.WaitForSelectorStateDetached})
}

// CheckAccessibility returns axe's serious and critical findings.
func (t *Tab) CheckAccessibility() error {
	loaded, err := t.Evaluate(`"axe" in window`)
	if err == nil && loaded != true {
		_, err = t.Evaluate(t.browser.axe + ";null")
	}
	if err != nil {
		return err
	}
	return t.findings("axe", `async () => (await axe.run({ resultTypes: ["violations"] })).violations
		.filter((v) => v.impact === "serious" || v.impact === "critical")
		.flatMap((v) => v.nodes.map((n) => v.id + ": " + n.html.slice(0, 200) + " " + n.failureSummary)).join("\n")`)
}

// CheckOverflow returns what reaches past the side of the window, even where an ancestor hides it.
func (t *Tab) CheckOverflow() error {
	return t.findings("wider than the window", `() => [...document.body.querySelectorAll("*")]
		.filter((e) => { const box = e.getBoundingClientRect(); return box.width > 1 && (box.right > innerWidth + 1 || box.left < -1) })
		.concat(document.documentElement.scrollWidth > innerWidth ? document.body : [])
		.slice(0, 5).map((e) => e.outerHTML.slice(0, 200)).join("\n")`)
}

func (t *Tab) findings(what, script string) error {
	found, err := t.Evaluate(script)
	if err == nil && found != "" {
		return fmt.Errorf("%s:\n%s", what, found)
	}
	return err
}

// Photograph saves the window as NAME.png in the folder that SCREENSHOTS names, if it names one.
func (t *Tab) Photograph(name string) error {
	folder := os.Getenv("SCREENSHOTS")
	if folder == "" {
		return nil
	}
	_, err := t.Screenshot(playwright.PageScreenshotOptions{Path: new(filepath.Join(folder, name+".png"))})
	return err
}
