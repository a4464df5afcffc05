// Package browser drives the console in a real Chromium, as a person would. It
// imports no product package, and reaches no origin but the one it is given.
package browser

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"

	"github.com/mxschmitt/playwright-go"

	"interlock/harness/rig"
)

var programs = []string{
	"chromium", "chromium-browser", "google-chrome", "google-chrome-stable",
	"/Applications/Google Chrome.app/Contents/MacOS/Google Chrome", "/Applications/Chromium.app/Contents/MacOS/Chromium",
}

// Browser is one Chromium. Its tabs share nothing, so tests can share it.
type Browser struct {
	driver   *playwright.Playwright
	chromium playwright.Browser
	axe      string // the source of axe-core
}

// Launch starts the installed Chromium, with the driver among the console's npm packages.
func Launch() (*Browser, error) { return launch(true) }

// LaunchHeaded is Launch with windows that a person can watch.
func LaunchHeaded() (*Browser, error) { return launch(false) }

func launch(headless bool) (*Browser, error) {
	program, err := findChromium()
	if err != nil {
		return nil, err
	}
	node, err := exec.LookPath("node")
	if err != nil {
		return nil, fmt.Errorf("run make node-packages: %w", err)
	}
	root, err := rig.Checkout()
	if err != nil {
		return nil, err
	}
	packages := filepath.Join(root, "console-spa", "node_modules")
	axe, err := os.ReadFile(filepath.Join(packages, "axe-core", "axe.min.js"))
	if err != nil {
		return nil, fmt.Errorf("run make node-packages: %w", err)
	}
	err = errors.Join(os.Setenv("PLAYWRIGHT_NODEJS_PATH", node), os.Setenv("PLAYWRIGHT_CLI_PATH", filepath.Join(packages, "playwright-core", "cli.js")))
	if err != nil {
		return nil, err
	}
	driver, err := playwright.Run()
	if err != nil {
		return nil, fmt.Errorf("start Playwright: %w", err)
	}
	chromium, err := driver.Chromium.Launch(playwright.BrowserTypeLaunchOptions{ExecutablePath: &program, Headless: &headless, Args: []string{
		"--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking", "--disable-component-update", "--disable-sync",
	}})
	if err != nil {
		return nil, errors.Join(fmt.Errorf("start %s: %w", program, err), driver.Stop())
	}
	return &Browser{driver: driver, chromium: chromium, axe: string(axe)}, nil
}

func findChromium() (string, error) {
	for _, name := range programs {
		if path, err := exec.LookPath(name); err == nil {
			return path, nil
		}
	}
	return "", errors.New("no Chromium or Chrome is installed: run make chromium")
}

// Version returns Chromium's.
func (b *Browser) Version() string { return b.chromium.Version() }

// Close ends the browser and its driver.
func (b *Browser) Close() error { return errors.Join(b.chromium.Close(), b.driver.Stop()) }
