package suites_test

import (
	"archive/zip"
	"bytes"
	"encoding/base64"
	"html"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"

	"interlock/harness/browser"
	"interlock/harness/driver"
	"interlock/harness/report"
	"interlock/harness/trial"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

// careless quotes every kind of secret, shows one on screen, and fails. It notes each in secrets.
func careless(secrets map[string]string) func(*trial.T) {
	return func(t *trial.T) {
		n, hosts := trial.NewTenant(t, "careless"), trial.Fleet("", 1)
		job := trial.Job{Operation: "isolate", Target: "srv1", Reference: "<b>held</b>", Origin: t.Rig.URL, Token: n.AddAgent(t, "agent", "GATE")}
		n.AddAccount(t, "endpoints", t.Rig.ProviderURL)
		n.AddHosts(t, "endpoints", hosts...)
		n.Activate(t, "operations:\n  isolate: { action: endpoint.isolate, account: endpoints, path: gate }\n", trial.RulesByRole)
		held := must(job.Agent().Execute(t.Context(), job.Request()))
		job.Target = "ws1"
		granted := must(job.Agent().Execute(t.Context(), job.Request()))
		t.Observe("%s %q %s %+v %+v", held.Body, granted.Body, job.Reference, n.Tenant, t.Rig.Demo)

		tab := t.Drivers.People.Open(t, n.Login, browser.Desktop, "/agents?open=agent")
		t.Photograph(tab, "harmless")
		t.Must(tab.Press("Rotate"))
		t.Must(tab.Button("Rotate").And(tab.Locator("[type=submit]")).Click())
		secrets["token on screen"] = must(tab.GetByText("ilk_agent_").First().InnerText())

		var answer struct{ Continuation string }
		var grant driver.Grant
		t.Must(json.Unmarshal(held.Body, &answer, json.MatchCaseInsensitiveNames(true)))
		t.Must(json.Unmarshal(granted.Checkpoint.Grant, &grant))
		secrets["continuation"], secrets["report secret"], secrets["cookie"] = answer.Continuation, grant.Secret, must(tab.Context().Cookies())[0].Value
		secrets["agent's token"], secrets["administrator's token"], secrets["password"] = job.Token, n.Token, n.Password
		secrets["provider's token"], secrets["journal key"] = t.Rig.ProviderToken, t.Rig.ProviderJournalKey
		t.Fatalf("on purpose, with %s", job.Token)
	}
}

var inlineTrace = regexp.MustCompile(`data:application/zip;base64,([^"]+)`)

func TestNoSecretReachesAReportItsScreenshotsOrItsTraces(t *testing.T) {
	t.Parallel()
	secrets, dir := map[string]string{}, t.TempDir()
	results := run(t, trial.Suite{Name: "careless", Cases: func() (func(*trial.T), []trial.Case) {
		return func(*trial.T) {}, []trial.Case{{ID: "X01", Run: careless(secrets)}}
	}}, driver.Stories{})
	if r := results[0]; !strings.HasPrefix(r.Failure, "on purpose") || len(r.Screenshots) != 1 || r.Screenshots[0].Caption != "harmless" {
		t.Fatalf("the case failed with %q, and has %d screenshots", r.Failure, len(r.Screenshots))
	}
	if err := (report.Report{Results: results}).Write(dir); err != nil {
		t.Fatal(err)
	}

	page := string(must(os.ReadFile(filepath.Join(dir, "report.html"))))
	files := map[string]string{"report.html": html.UnescapeString(page), "report.json": string(must(os.ReadFile(filepath.Join(dir, "report.json"))))}
	zipped := must(base64.StdEncoding.DecodeString(inlineTrace.FindStringSubmatch(files["report.html"])[1]))
	trace := must(zip.NewReader(bytes.NewReader(zipped), int64(len(zipped))))
	for _, file := range trace.File {
		files[file.Name] = string(must(fs.ReadFile(trace, file.Name)))
	}
	if !strings.Contains(files["trace.trace"], "admin@careless.example") || !strings.Contains(files["report.json"], `"status": "failed"`) || strings.Contains(page, "<b>held") {
		t.Error("the trace lacks the sign-in, the summary lacks the failure, or the page took text for markup")
	}
	for name, content := range files {
		for what, secret := range secrets {
			if strings.Contains(content, secret) {
				t.Errorf("%s holds the %s", name, what)
			}
		}
	}
}
