package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

	"interlock/server/audit"
	"interlock/server/kernel"
	"interlock/server/policy"
	"interlock/server/replay"
)

type replayCommand struct {
	evidenceFlags
	Bundle  string `env:"-" placeholder:"DIR" help:"List the decisions that this bundle would change."`
	Space   string `default:"default" help:"The space whose bundle --bundle replaces, by name or id."`
	Format  string `env:"-" default:"text" enum:"text,json,markdown" help:"Report as text, json or markdown."`
	JSON    bool   `help:"The same as --format json."`
	Summary bool   `env:"-" help:"Report only the totals and the problems."`
}

var (
	decisionTable = table{"decisions", "Decisions", []heading{
		{"Ref", 10}, {"Time", 20}, {"Agent", 12}, {"Operation", 23}, {"Target", 24}, {"Recorded", 16}, {"Reproduced", 16}, {"Outcome", 12}, {"Note", 0},
	}}
	refusalTable = table{"refusals", "Refusals, which are not decisions", []heading{
		{"Event", 10}, {"Time", 20}, {"Agent", 12}, {"Operation", 23}, {"Target", 24}, {"Reason", 17}, {"Detail", 0},
	}}
	changeTable = table{"changes", "Changes", []heading{
		{"Ref", 10}, {"Time", 20}, {"Agent", 12}, {"Operation", 23}, {"Target", 24}, {"Recorded", 16}, {"Candidate", 18}, {"Why", 0},
	}}
)

func (c *replayCommand) Run(ctx context.Context, term *Terminal) error {
	if c.JSON {
		c.Format = "json"
	}
	return c.with(term, func(in io.Reader, trust audit.Trust) error {
		if c.Bundle != "" {
			return c.failed(c.whatIf(ctx, term, in, trust))
		}
		return c.failed(c.replay(ctx, term, in, trust))
	})
}

func (c *replayCommand) replay(ctx context.Context, term *Terminal, in io.Reader, trust audit.Trust) error {
	r := newReport(term.Out, c.Format, c.Summary, decisionTable, refusalTable)
	defer r.release()
	s, err := replay.Run(ctx, in, trust, replayReport{r})
	if err != nil {
		return err
	}
	return finish(r, s, &s.Coverage, []string{
		fmt.Sprintf("Decisions: %d (%s)", s.Decisions, counts(s.Effects, kernel.Eligible, kernel.RequireApproval, kernel.Deny)),
		"Outcomes: " + counts(s.Outcomes, replay.Executed, replay.NotExecuted, replay.Pending, replay.Unresolved),
		fmt.Sprintf("Refusals: %d", s.Refusals),
		fmt.Sprintf("Mismatches: %d in %s", s.Mismatches, count(s.Steps, "step")),
	})
}

type replayReport struct{ *report }

func (r replayReport) Decision(d *replay.Decision) error {
	note := string(d.Reason)
	switch {
	case !d.Matches:
		note = string(replay.Mismatch)
	case d.Was != "":
		note = "late evidence; it was " + string(d.Was)
	}
	return r.row(0, d, cells(d.Ref, &d.Request, string(d.Recorded), string(d.Reproduced), string(d.Outcome), note))
}

func (r replayReport) Refusal(f *replay.Refusal) error {
	return r.row(1, f, cells(fmt.Sprint(f.Seq), &f.Request, string(f.Reason), f.Detail))
}

func cells(name string, r *replay.Request, more ...string) []string {
	return append([]string{name, r.At.Format(time.RFC3339), r.Agent, r.Operation, r.Target}, more...)
}

func (c *replayCommand) whatIf(ctx context.Context, term *Terminal, in io.Reader, trust audit.Trust) error {
	candidate := replay.Candidate{Space: c.Space}
	files, err := term.readBundle(c.Bundle)
	if err == nil {
		candidate.Bundle, err = policy.Compile(files)
	}
	if err != nil {
		return (&bundleCommand{Client: Client{term: term, JSON: c.Format == "json"}}).report(c.Bundle, err)
	}
	r := newReport(term.Out, c.Format, c.Summary, changeTable)
	defer r.release()
	impact, err := replay.WhatIf(ctx, in, trust, candidate, func(ch *replay.Change) error {
		return r.row(0, ch, cells(ch.Ref, &ch.Request, string(ch.From), string(ch.To), strings.TrimSuffix(ch.Cause+": "+ch.Detail, ": ")))
	})
	if err != nil {
		return err
	}
	if err := impact.CheckSpace(); err != nil && impact.Complete() {
		return fmt.Errorf("--space: %w", err)
	}
	lines := []string{
		fmt.Sprintf("Candidate: bundle %.12s in space %s", impact.Bundle, impact.Space),
		fmt.Sprintf("Changed: %d of %s", impact.Changed, count(impact.Decisions, "decision")),
		fmt.Sprintf("Facts not recorded: %d", impact.NotRecorded),
		fmt.Sprintf("Refusals, which are not tried: %d", impact.Refusals),
	}
	for _, total := range impact.Totals {
		lines = append(lines, fmt.Sprintf("%d from %s to %s: %s", total.Count, total.From, total.To, total.Cause))
	}
	return finish(r, impact, &impact.Coverage, lines)
}

// finish ends a report with its totals, its problems and, last of all, whether the evidence is complete.
func finish(r *report, summary any, c *replay.Coverage, totals []string) error {
	lines := append([]string{fmt.Sprintf("Events: %d verified, from event %d, in a log of %d", c.Events, c.First, c.LogSize)}, totals...)
	for _, problem := range c.Problems {
		lines = append(lines, problem.String())
	}
	if c.MoreProblems > 0 {
		lines = append(lines, "Not listed: "+count(c.MoreProblems, "more problem"))
	}
	verdict := "Evidence completeness: " + c.Completeness
	if c.Complete() {
		return r.end(summary, lines, verdict)
	}
	gaps := make([]string, len(c.Gaps))
	for i, gap := range c.Gaps {
		gaps[i] = string(gap)
	}
	return errors.Join(r.end(summary, lines, verdict+" ("+strings.Join(gaps, ", ")+")"), errors.New(c.Problems[0].String()))
}

func counts[Key ~string](of map[Key]int64, keys ...Key) string {
	parts := make([]string, len(keys))
	for i, key := range keys {
		parts[i] = fmt.Sprintf("%d %s", of[key], key)
	}
	return strings.Join(parts, ", ")
}
