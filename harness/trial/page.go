package trial

import (
	"path/filepath"
	"strings"

	"github.com/mxschmitt/playwright-go"

	"interlock/harness/browser"
)

// Screenshot is a window, as PNG.
type Screenshot struct {
	Caption string
	PNG     []byte
}

// Watch traces a tab until the case ends, and then photographs and closes it.
// The trace has no film of the screen, which could not be redacted.
func (t *T) Watch(tab *browser.Tab, caption string) {
	tracing := tab.Context().Tracing()
	t.Cleanup(func() {
		// What went wrong in the tab fails the case, and that decides whether its trace is kept.
		if err := tab.Faults(); err != nil && !t.Failed() {
			t.failure = err.Error()
		}
		defer tab.Close()
		t.try(func(t *T) { t.Photograph(tab, caption) })
		if !t.Failed() {
			return
		}
		file := filepath.Join(Folder(t, nil), "trace.zip")
		t.Must(tracing.Stop(file))
		cookies, err := tab.Context().Cookies()
		t.Must(err)
		for _, cookie := range cookies {
			t.Secret(cookie.Value)
		}
		trace, err := t.secrets.redactTrace(file)
		t.Must(err)
		t.traces = append(t.traces, trace)
	})
	t.Must(tracing.Start(playwright.TracingStartOptions{Title: &t.ID, Snapshots: new(true)}))
}

// Photograph keeps the window as evidence, unless it shows a secret.
func (t *T) Photograph(tab *browser.Tab, caption string) {
	t.Must(tab.AwaitData())
	found, err := tab.Evaluate(`[document.body.innerText, ...[...document.querySelectorAll("textarea, input:not([type=password])")].map((e) => e.value)].join("\n")`)
	t.Must(err)
	if shown := found.(string); t.secrets.redact(shown) != shown {
		t.Observe("no screenshot of %s, since it shows a secret", caption)
		return
	}
	png, err := tab.Screenshot()
	t.Must(err)
	t.screenshots = append(t.screenshots, Screenshot{caption, png})
}

// WantOnPage waits until each text is visible.
func (t *T) WantOnPage(tab *browser.Tab, texts ...string) {
	t.Must(tab.Sees(texts...))
	t.Observe("the page shows: %s", strings.Join(texts, "; "))
}

// WantNotOnPage looks through the whole document, hidden parts included. Wait for the page's content first.
func (t *T) WantNotOnPage(tab *browser.Tab, text string) {
	content, err := tab.Content()
	t.Must(err)
	t.Want("the page holds "+text, strings.Contains(content, text), false)
}

// WantNoButton fails if the page has one of this name. Wait for the page's content first.
func (t *T) WantNoButton(tab *browser.Tab, name string) {
	n, err := tab.Button(name).Count()
	t.Must(err)
	t.Want(name+" buttons", n, 0)
}
