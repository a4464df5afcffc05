package browser

import (
	"errors"
	"fmt"
	"strings"
	"sync"

	"github.com/mxschmitt/playwright-go"

	"interlock/harness/rig"
)

const patienceMillis = 20_000

// Screen is a window's size.
type Screen struct {
	Name          string
	Width, Height int
}

// The two screens that every page must suit.
var (
	Desktop = Screen{"desktop", 1280, 800}
	Phone   = Screen{"phone", 375, 667}
)

// Tab is a signed-out page with cookies of its own. It notes each console
// error, policy violation and request to another origin, and Close returns them.
type Tab struct {
	playwright.Page
	browser *Browser

	mu     sync.Mutex
	faults []error
}

// Open returns a blank tab, in which paths are relative to origin.
func (b *Browser) Open(origin string, screen Screen) (*Tab, error) {
	page, err := b.chromium.NewPage(playwright.BrowserNewPageOptions{
		BaseURL: &origin, Viewport: &playwright.Size{Width: screen.Width, Height: screen.Height},
		ReducedMotion: playwright.ReducedMotionReduce, Locale: new("en-GB"),
	})
	if err != nil {
		return nil, err
	}
	t := &Tab{Page: page, browser: b}
	page.SetDefaultTimeout(patienceMillis)
	page.OnPageError(t.note)
	page.OnConsole(func(m playwright.ConsoleMessage) {
		// Chromium logs each policy violation as an error. It logs each 401 too, which is how the console learns that nobody is signed in,
		// and the 400 that lists an imported file's problems.
		badFile := strings.Contains(m.Text(), "status of 400") && strings.Contains(m.Location().URL, "/inventory/import")
		if m.Type() == "error" && !strings.Contains(m.Text(), "status of 401") && !badFile {
			t.note(fmt.Errorf("console error: %s", m.Text()))
		}
	})
	outside := func(url string) bool { return !strings.HasPrefix(url, origin+"/") }
	return t, page.Route(outside, func(route playwright.Route) {
		t.note(errors.Join(fmt.Errorf("request to another origin: %s", route.Request().URL()), route.Abort()))
	})
}

func (t *Tab) note(fault error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.faults = append(t.faults, fault)
}

// Faults returns all that has gone wrong in the tab so far.
func (t *Tab) Faults() error {
	t.mu.Lock()
	defer t.mu.Unlock()
	return errors.Join(t.faults...)
}

// Close closes the tab, and returns all that went wrong in it.
func (t *Tab) Close() error { return errors.Join(t.Page.Close(), t.Faults()) }

// Visit opens a path or a link.
func (t *Tab) Visit(url string) error {
	_, err := t.Goto(url)
	return err
}

// SignIn fills in the sign-in form that is on screen, and waits for the console.
func (t *Tab) SignIn(login rig.Login) error {
	if err := errors.Join(t.Enter("Email", login.Email), t.Enter("Password", login.Password), t.Press("Sign in")); err != nil {
		return err
	}
	return t.Locator("#page").WaitFor()
}

// Button finds a button by its whole name. While a dialog is open, only the dialog's can be found.
func (t *Tab) Button(name string) playwright.Locator {
	return t.GetByRole("button", playwright.PageGetByRoleOptions{Name: name, Exact: new(true)})
}

// Press clicks a button.
func (t *Tab) Press(name string) error { return t.Button(name).Click() }

// Field finds an input by its whole label.
func (t *Tab) Field(label string) playwright.Locator {
	return t.GetByLabel(label, playwright.PageGetByLabelOptions{Exact: new(true)})
}

// Enter types into an input.
func (t *Tab) Enter(label, text string) error { return t.Field(label).Fill(text) }

// Choose picks one of a select's options.
func (t *Tab) Choose(label, option string) error {
	_, err := t.Field(label).SelectOption(playwright.SelectOptionValues{Labels: &[]string{option}})
	return err
}

// Sees waits until each of these texts is visible.
func (t *Tab) Sees(texts ...string) error {
	for _, text := range texts {
		if err := t.GetByText(text).Filter(playwright.LocatorFilterOptions{Visible: new(true)}).First().WaitFor(); err != nil {
			shown, _ := t.Locator("body").InnerText()
			return fmt.Errorf("%q never appeared: %w\nThe page says: %s", text, err, shown)
		}
	}
	return nil
}
