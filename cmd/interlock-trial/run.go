package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"interlock/harness/browser"
	"interlock/harness/driver"
	"interlock/harness/report"
	"interlock/harness/suites"
	"interlock/harness/trial"
)

type runCommand struct {
	Suite    []string `placeholder:"NAME" help:"Suites to run, if not all: ${suites}."`
	Case     []string `placeholder:"ID" help:"Cases to run, such as E05,G11, with those that they build on."`
	Headed   bool     `help:"Show the browser."`
	RealTime bool     `help:"Wait as long as the live trials did. It takes about 25 minutes."`
	Out      string   `default:"trial-report" placeholder:"DIR" help:"Folder for report.json and report.html (${default})."`
	Binary   string   `env:"INTERLOCK_BINARY" placeholder:"FILE" help:"The interlock to try. By default it is built from this checkout." type:"existingfile"`
}

func (c *runCommand) Run(ctx context.Context) (err error) {
	for i, id := range c.Case {
		c.Case[i] = strings.ToUpper(strings.TrimSpace(id))
	}
	chosen, err := suites.Choose(c.Suite, c.Case)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(c.Out, 0o755); err != nil {
		return fmt.Errorf("--out: %w", err)
	}
	launch := browser.Launch
	if c.Headed {
		launch = browser.LaunchHeaded
	}
	chromium, err := launch()
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, chromium.Close()) }()

	r := c.try(ctx, chosen, chromium)
	if err := r.Write(c.Out); err != nil {
		return errors.Join(r.Problem, err)
	}
	fmt.Printf("\n%d of %d cases passed in %s. Report: %s\n", r.Passed(), len(r.Results), r.Took.Round(time.Second), filepath.Join(c.Out, "report.html"))
	var failed []string
	for _, result := range r.Failed() {
		failed = append(failed, result.ID)
	}
	if failed != nil {
		return errors.Join(r.Problem, errors.New("failed: "+strings.Join(failed, ", ")))
	}
	return r.Problem
}

func (c *runCommand) try(ctx context.Context, chosen []trial.Suite, chromium *browser.Browser) report.Report {
	r, asked := report.Report{Began: time.Now(), RealTime: c.RealTime}, sync.Once{}
	fmt.Println("Starting a gateway, a database and a mock provider for each suite.")
	r.Results, r.Problem = suites.Run(ctx, chosen, trial.Options{
		Binary: c.Binary, Only: c.Case, RealTime: c.RealTime, Done: printProgress,
		Drivers: trial.Drivers{Caller: driver.Stories{}, People: driver.Console{Browser: chromium}},
		Started: func(t *trial.T) { asked.Do(func() { r.Versions = report.VersionsAt(t) }) },
	})
	r.Took, r.Versions = time.Since(r.Began), append(r.Versions, report.Version{Of: "Chromium", Is: chromium.Version()})
	return r
}

// printProgress writes once, so that the lines of two suites never mix.
func printProgress(r trial.Result) {
	line := fmt.Sprintf("%s  %s  %5.1fs  %s\n", r.ID, report.Status(r), r.Took.Seconds(), r.Title)
	if r.Failure != "" {
		line += "     " + strings.ReplaceAll(r.Failure, "\n", "\n     ") + "\n"
	}
	fmt.Print(line)
}
