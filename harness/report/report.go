// Package report writes what a run of the trials found: report.json for
// programs, and one self-contained page for people. It judges nothing.
package report

import (
	"bytes"
	_ "embed"
	"encoding/base64"
	"errors"
	"html/template"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"interlock/harness/trial"
)

// Report is one run.
type Report struct {
	Began    time.Time
	Took     time.Duration
	RealTime bool
	Versions []Version
	Results  []trial.Result
	Problem  error // what cut the run short, or was no case's fault
}

// Version is that of one thing which took part.
type Version struct{ Of, Is string }

// Failed returns the cases that failed.
func (r Report) Failed() []trial.Result {
	return slices.DeleteFunc(slices.Clone(r.Results), func(c trial.Result) bool { return c.Failure == "" })
}

// Passed returns how many cases passed.
func (r Report) Passed() int { return len(r.Results) - len(r.Failed()) }

// Status returns passed or failed.
func Status(c trial.Result) string {
	if c.Failure == "" {
		return "passed"
	}
	return "failed"
}

//go:embed report.html
var layout string

var page = template.Must(template.New("report").Funcs(template.FuncMap{
	"status": Status,
	"round":  func(d time.Duration) time.Duration { return d.Round(100 * time.Millisecond) },
	"inline": func(kind string, content []byte) template.URL {
		return template.URL("data:" + kind + ";base64," + base64.StdEncoding.EncodeToString(content))
	},
}).Parse(layout))

type scenario struct {
	ID       string `json:"id"`
	Status   string `json:"status"`
	Expected string `json:"expected"`
	Observed string `json:"observed"`
}

// Write puts report.json and report.html in a folder that exists.
func (r Report) Write(dir string) error {
	var scenarios []scenario
	for _, c := range r.Results {
		observed := c.Observed
		if c.Failure != "" {
			observed = append(slices.Clip(observed), "FAILED: "+c.Failure)
		}
		scenarios = append(scenarios, scenario{c.ID, Status(c), c.Expected, strings.Join(observed, "\n")})
	}
	summary, err := json.Marshal(map[string]any{"scenarios": scenarios}, jsontext.WithIndent("  "), jsontext.AllowInvalidUTF8(true))
	var html bytes.Buffer
	if err := errors.Join(err, page.Execute(&html, r)); err != nil {
		return err
	}
	return errors.Join(os.WriteFile(filepath.Join(dir, "report.json"), append(summary, '\n'), 0o644), os.WriteFile(filepath.Join(dir, "report.html"), html.Bytes(), 0o644))
}
