package console

import (
	"context"
	"errors"
	"log"
	"os"
	"testing"

	"github.com/mxschmitt/playwright-go"

	"interlock/harness/browser"
	"interlock/harness/rig"
)

// The tests share one browser and one demo, so each acts on hosts of its own.
// One that would disturb the others starts a demo for itself.
var (
	chromium *browser.Browser
	demo     *rig.Rig
)

func TestMain(m *testing.M) {
	var err error
	if demo, err = rig.Start(context.Background(), ""); err != nil {
		log.Fatal(err)
	}
	if chromium, err = browser.Launch(); err != nil {
		log.Fatal(errors.Join(err, demo.Close()))
	}
	code := m.Run()
	if err := errors.Join(chromium.Close(), demo.Close()); err != nil {
		log.Fatal(err)
	}
	os.Exit(code)
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// open returns a signed-out tab at a path or link of a demo.
func open(t *testing.T, r *rig.Rig, screen browser.Screen, url string) *browser.Tab {
	t.Helper()
	tab, err := chromium.Open(r.URL, screen)
	must(t, err)
	t.Cleanup(func() {
		if err := tab.Close(); err != nil {
			t.Error(err)
		}
	})
	must(t, tab.Visit(url))
	return tab
}

func signedIn(t *testing.T, r *rig.Rig, login rig.Login, screen browser.Screen, url string) *browser.Tab {
	t.Helper()
	tab := open(t, r, screen, url)
	must(t, tab.SignIn(login))
	return tab
}

func ask(t *testing.T, agent rig.Agent, request rig.Request, state string) rig.View {
	t.Helper()
	view, err := agent.Execute(t.Context(), request)
	must(t, err)
	if view.State != state {
		t.Fatalf("wanted %s, and got %s", state, view.Answer)
	}
	return view
}

// administer runs a GraphQL operation as the administrator.
func administer(t *testing.T, r *rig.Rig, operation string, out any) {
	t.Helper()
	must(t, rig.Client{URL: r.URL, Token: r.AdminToken}.GraphQL(t.Context(), operation, nil, out))
}

// confirm submits the open dialog, whose button may have the name of the one that opened it.
func confirm(t *testing.T, tab *browser.Tab, name string) {
	t.Helper()
	must(t, tab.Button(name).And(tab.Locator("[role=dialog] [type=submit]")).Click())
}

func lacks(t *testing.T, found playwright.Locator, what string) {
	t.Helper()
	if n, err := found.Count(); n != 0 || err != nil {
		t.Errorf("the page has %s (%v)", what, err)
	}
}
