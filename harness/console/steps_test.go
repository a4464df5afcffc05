package console

import (
	"path/filepath"
	"testing"

	"github.com/mxschmitt/playwright-go"

	"interlock/harness/browser"
)

// fill types into several inputs, by label.
func fill(t *testing.T, tab *browser.Tab, texts map[string]string) {
	t.Helper()
	for label, text := range texts {
		must(t, tab.Enter(label, text))
	}
}

func link(tab *browser.Tab, name string) playwright.Locator {
	return tab.GetByRole("link", playwright.PageGetByRoleOptions{Name: name, Exact: new(true)})
}

// follow clicks a link, by its whole name.
func follow(t *testing.T, tab *browser.Tab, name string) {
	t.Helper()
	must(t, link(tab, name).Click())
}

// download clicks something that saves a file, and returns where the file is.
func download(t *testing.T, tab *browser.Tab, control playwright.Locator) string {
	t.Helper()
	file, err := tab.ExpectDownload(func() error { return control.Click() })
	must(t, err)
	path := filepath.Join(t.TempDir(), file.SuggestedFilename())
	must(t, file.SaveAs(path))
	return path
}

// inspectBothWidths checks a state that takes steps to reach, and leaves the tab at desktop width.
func inspectBothWidths(t *testing.T, tab *browser.Tab, name string) {
	t.Helper()
	for _, screen := range []browser.Screen{browser.Phone, browser.Desktop} {
		must(t, tab.SetViewportSize(screen.Width, screen.Height))
		inspect(t, tab, name+"-"+screen.Name)
	}
}
