package bench

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"strconv"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"

	"interlock/harness/rig"
)

const (
	floorTable  = `CREATE TABLE bench_floor (id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY, body text NOT NULL)`
	floorScript = `INSERT INTO bench_floor (body) VALUES (repeat('x', 700));`
)

var tpsPattern = regexp.MustCompile(`(?m)^tps = ([0-9.]+)`)

// floor is the least that a durable decision could cost: pgbench inserting one
// 700-byte row per transaction, prepared.
type floor struct {
	pgbench     string
	databaseURL string
}

func newFloor(ctx context.Context, databaseURL string) (*floor, error) {
	pgbench, err := rig.PostgresProgram("pgbench")
	if err != nil {
		return nil, err
	}
	conn, err := pgx.Connect(ctx, databaseURL)
	if err != nil {
		return nil, err
	}
	defer conn.Close(ctx)
	_, err = conn.Exec(ctx, floorTable)
	return &floor{pgbench: pgbench, databaseURL: databaseURL}, err
}

// run takes one sample, of whole seconds. It has a latency only for one client, since logging
// each transaction would lower the floor under load.
func (f *floor) run(ctx context.Context, clients int, d time.Duration) (sample, error) {
	dir, err := os.MkdirTemp("", "interlock-floor-")
	if err != nil {
		return sample{}, err
	}
	defer os.RemoveAll(dir)
	args := []string{
		"--no-vacuum", "--protocol=prepared", "--file=-", "--client", strconv.Itoa(clients),
		"--jobs", strconv.Itoa(min(clients, runtime.NumCPU())), "--time", strconv.Itoa(max(1, int(d.Seconds()))),
	}
	if clients == 1 {
		args = append(args, "--log", "--log-prefix", filepath.Join(dir, "log"))
	}
	cmd := exec.CommandContext(ctx, f.pgbench, append(args, f.databaseURL)...)
	cmd.Stdin = strings.NewReader(floorScript)
	cmd.Env = append(os.Environ(), "LC_ALL=C")
	out, err := cmd.CombinedOutput()
	if err != nil {
		return sample{}, fmt.Errorf("pgbench: %w\n%s", err, out)
	}
	tps := tpsPattern.FindSubmatch(out)
	if tps == nil {
		return sample{}, fmt.Errorf("pgbench printed no rate:\n%s", out)
	}
	var s sample
	if s.perSecond, err = strconv.ParseFloat(string(tps[1]), 64); err == nil && clients == 1 {
		s.latency, err = loggedMedian(filepath.Join(dir, fmt.Sprintf("log.%d", cmd.Process.Pid)))
	}
	return s, err
}

// loggedMedian reads pgbench's log, whose third column is each transaction's microseconds.
func loggedMedian(path string) (time.Duration, error) {
	log, err := os.ReadFile(path)
	if err != nil {
		return 0, err
	}
	var latencies []time.Duration
	for line := range strings.SplitSeq(strings.TrimSpace(string(log)), "\n") {
		var client, transaction, micros int
		if _, err := fmt.Sscan(line, &client, &transaction, &micros); err != nil {
			return 0, fmt.Errorf("pgbench logged %q: %w", line, err)
		}
		latencies = append(latencies, time.Duration(micros)*time.Microsecond)
	}
	return median(latencies), nil
}
