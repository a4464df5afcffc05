package bench

import (
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/mxschmitt/playwright-go"

	"interlock/harness/browser"
	"interlock/harness/driver"
	"interlock/harness/trial"
)

// untilShown runs in the page. It answers with the milliseconds since navigation began, and the bytes fetched by then.
const untilShown = `async (text) => {
	while (!document.querySelector("#page")?.textContent.includes(text)) {
		if (performance.now() > 60000) throw new Error(text + " never appeared in: " + document.body.innerText);
		await new Promise(requestAnimationFrame);
	}
	return performance.now().toFixed() + " " + performance.getEntries().reduce((sum, e) => sum + (e.transferSize ?? 0), 0);
}`

// pageLoad is one page of the console, opened with an empty cache and then again. Its samples are by site, and then by visit.
type pageLoad struct {
	name, path string
	shows      string // only once its data has come

	times     [2][2][]time.Duration
	kilobytes [2][2][]float64
}

var visits = [2]string{"cold", "warm"}

func sampleConsole(t *trial.T, opts Options, sites [2]*site) []*pageLoad {
	chromium, err := browser.Launch()
	t.Must(err)
	defer func() { t.Must(chromium.Close()) }()
	loads := []*pageLoad{{name: "Activity", path: "/activity", shows: ".demo.example"}, {name: "Inventory", path: "/inventory", shows: ".demo.example"}}
	var cookies [2]string
	for size, s := range sites {
		t.Rig = s.rig
		cookies[size] = driver.SignIn(t, s.rig.Admin).Header.Get("Cookie")
	}
	t.Must(opts.rounds(func() error {
		for _, p := range loads {
			for size, s := range sites {
				p.sample(t, chromium, s.rig.URL, cookies[size], size)
			}
		}
		return nil
	}))
	return loads
}

func (p *pageLoad) sample(t *trial.T, chromium *browser.Browser, origin, cookie string, size int) {
	tab, err := chromium.Open(origin, browser.Desktop)
	t.Must(err)
	// Watching requests turns Chromium's cache off. The console's own policy keeps it to its origin, and the tab notes any violation.
	t.Must(tab.UnrouteAll())
	name, value, _ := strings.Cut(cookie, "=")
	t.Must(tab.Context().AddCookies([]playwright.OptionalCookie{{Name: name, Value: value, URL: &origin}}))
	for visit := range visits {
		_, err := tab.Goto(p.path, playwright.PageGotoOptions{WaitUntil: playwright.WaitUntilStateCommit})
		t.Must(err)
		shown, err := tab.Evaluate(untilShown, p.shows)
		t.Must(err)
		var took int
		var bytes float64
		_, err = fmt.Sscan(fmt.Sprint(shown), &took, &bytes)
		t.Must(err)
		p.times[size][visit], p.kilobytes[size][visit] = append(p.times[size][visit], time.Duration(took)*time.Millisecond), append(p.kilobytes[size][visit], bytes/1000)
	}
	t.Must(tab.Close())
}

func printConsole(w io.Writer, loads []*pageLoad) error {
	table := newTable(w, "Console in Chromium, until data is on screen", "Small", "Fetched", "Large", "Fetched")
	for _, p := range loads {
		for visit, cache := range visits {
			fmt.Fprintf(table, "%s, %s", p.name, cache)
			for size := range p.times {
				fmt.Fprintf(table, "\t%d ms\t%.0f kB", median(p.times[size][visit]).Milliseconds(), median(p.kilobytes[size][visit]))
			}
			fmt.Fprintln(table)
		}
	}
	return table.Flush()
}
