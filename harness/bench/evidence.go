package bench

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"text/tabwriter"
	"time"

	"interlock/harness/rig"
)

const (
	targetRate   = 20_000 // decisions a second
	targetMemory = 200    // MB
)

// evidence times the commands that an auditor runs on the history.
func evidence(ctx context.Context, opts Options) error {
	if err := opts.history.growTo(ctx, opts, opts.Decisions); err != nil {
		return err
	}
	r, denied, executed := opts.history.rig, opts.history.denied, opts.history.executed

	file, total := filepath.Join(r.DataDir, "export.jsonl"), denied+executed
	replayed := fmt.Sprintf("Outcomes: %d EXECUTED, %d NOT_EXECUTED, 0 PENDING, 0 UNRESOLVED", executed, denied)
	commands := []*command{
		{name: "Export through the API", args: []string{"audit", "export", "--out", file}},
		{name: "Export from the database", args: []string{"audit", "export", "--out", file, "--data-dir", r.DataDir}},
		{name: "Verify", args: []string{"audit", "verify", file, "--key", r.LogPublicKey}, want: "Verified"},
		{name: "Replay, with its text report", args: []string{"replay", file, "--key", r.LogPublicKey}, want: replayed},
	}
	defer os.Remove(file)
	err := opts.rounds(func() error {
		for _, c := range commands {
			if err := c.run(r.Command(ctx, r.AdminToken, c.args...)); err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil {
		return err
	}
	info, err := os.Stat(file)
	if err != nil {
		return err
	}
	if err := printMachine(ctx, opts, r); err != nil {
		return err
	}
	fmt.Fprintf(opts.Out, "History   %d decisions: %d denied, %d executed; an export of %.0f MB\n", total, denied, executed, float64(info.Size())/1e6)
	fmt.Fprintf(opts.Out, "Samples   median rate and highest memory of %d\n\n", opts.Rounds)
	return printCommands(opts, commands, total)
}

// command is one row of the report.
type command struct {
	name string
	args []string
	want string // near the end of what it prints

	seconds, megabytes []float64
}

func (c *command) run(cmd *exec.Cmd) error {
	var printed ending
	cmd.Stdout, cmd.Stderr = &printed, &printed
	start := time.Now()
	if err := cmd.Run(); err != nil || !bytes.Contains(printed, []byte(c.want)) {
		return errors.Join(err, fmt.Errorf("%s should succeed and print %q, and ended with: %s", c.name, c.want, printed))
	}
	c.seconds, c.megabytes = append(c.seconds, time.Since(start).Seconds()), append(c.megabytes, rig.PeakMegabytes(cmd.ProcessState))
	return nil
}

// ending keeps the last of what is written to it.
type ending []byte

func (e *ending) Write(p []byte) (int, error) {
	*e = append(*e, p...)
	*e = (*e)[max(0, len(*e)-2048):]
	return len(p), nil
}

func printCommands(opts Options, commands []*command, decisions int) error {
	table := tabwriter.NewWriter(opts.Out, 0, 0, 3, ' ', 0)
	fmt.Fprintln(table, "Command\tDecisions a second\tPeak memory\tTarget")
	for _, c := range commands {
		rate, memory := float64(decisions)/median(c.seconds), slices.Max(c.megabytes)
		fmt.Fprintf(table, "%s\t%.0f\t%.0f MB\t%d a second, under %d MB: %s\n", c.name, rate, memory, targetRate, targetMemory, verdict(rate >= targetRate && memory < targetMemory))
	}
	return table.Flush()
}
