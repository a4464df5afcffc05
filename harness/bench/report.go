package bench

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/jackc/pgx/v5"

	"interlock/harness/rig"
)

// printSetting prints what a reader needs in order to judge the figures.
func printSetting(ctx context.Context, opts Options, r *rig.Rig) error {
	if err := printMachine(ctx, opts, r); err != nil {
		return err
	}
	fmt.Fprintln(opts.Out, "Floor     pgbench, one 700-byte row per transaction, prepared, as many clients as callers")
	fmt.Fprintf(opts.Out, "Samples   median of %d, %s each\n\n", opts.Rounds, opts.Duration)
	return nil
}

func printMachine(ctx context.Context, opts Options, r *rig.Rig) error {
	version, err := r.CLI(ctx, "version")
	if err != nil {
		return err
	}
	if r.DatabaseURL == "" { // pgx would take that to mean the machine's own server.
		return errors.New("the gateway did not say where its database is")
	}
	conn, err := pgx.Connect(ctx, r.DatabaseURL)
	if err != nil {
		return err
	}
	defer conn.Close(ctx)
	var database string
	err = conn.QueryRow(ctx, `SELECT format('PostgreSQL %s, fsync %s, synchronous_commit %s',
		current_setting('server_version'), current_setting('fsync'), current_setting('synchronous_commit'))`).Scan(&database)
	if err != nil {
		return err
	}
	fmt.Fprintf(opts.Out, "\nBinary    %s", version)
	fmt.Fprintf(opts.Out, "Machine   %s, %d cores, %s/%s; shared by gateway, database, mock provider and callers\n",
		processor(ctx), runtime.NumCPU(), runtime.GOOS, runtime.GOARCH)
	fmt.Fprintf(opts.Out, "Database  %s\n", database)
	return nil
}

var modelPattern = regexp.MustCompile(`model name\s*: (.+)`)

func processor(ctx context.Context) string {
	if runtime.GOOS == "darwin" {
		name, _ := exec.CommandContext(ctx, "sysctl", "-n", "machdep.cpu.brand_string").Output()
		return strings.TrimSpace(string(name))
	}
	info, _ := os.ReadFile("/proc/cpuinfo")
	if match := modelPattern.FindSubmatch(info); match != nil {
		return string(match[1])
	}
	return "unnamed processor"
}

func printMeasures(w io.Writer, subject, baseline string, measures []*measure) {
	table := newTable(w, "Measure", subject, "Range", baseline, "Ratio", "Target")
	for _, m := range measures {
		figure, base := median(m.figures), median(m.bases)
		ratio := figure / base
		number, bound, met := "%.0f", "at least", ratio >= m.target
		if m.latency {
			number, bound, met = "%.3f ms", "at most", ratio <= m.target
		}
		target := "none"
		if m.target > 0 {
			target = fmt.Sprintf("%s %g×: %s", bound, m.target, verdict(met))
		}
		show := func(value float64) string { return fmt.Sprintf(number, value) }
		fmt.Fprintf(table, "%s\t%s\t%s to %s\t%s\t%.2f×\t%s\n", m.name, show(figure),
			show(slices.Min(m.figures)), show(slices.Max(m.figures)), show(base), ratio, target)
	}
	table.Flush()
}

func newTable(w io.Writer, headings ...string) *tabwriter.Writer {
	table := tabwriter.NewWriter(w, 0, 0, 3, ' ', 0)
	fmt.Fprintln(table, strings.Join(headings, "\t"))
	return table
}

func verdict(met bool) string {
	if met {
		return "met"
	}
	return "MISSED"
}

func millis(d time.Duration) string { return fmt.Sprintf("%.1f ms", d.Seconds()*1000) }
