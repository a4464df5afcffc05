package bench

import (
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/go-json-experiment/json"

	"interlock/harness/rig"
)

const (
	smallFleet   = 200
	importTarget = 20_000
)

// inventory times the import command on CSV files. Each round brings hosts that are new.
func inventory(ctx context.Context, opts Options) (err error) {
	r, err := startFleet(ctx, opts, smallFleet)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, r.Close()) }()
	fleet := 0
	importing := func(rows int, environment, outcome string) *intake {
		return &intake{name: fmt.Sprintf("%d rows, all %s", rows, outcome), run: func(ctx context.Context) (int, error) {
			if outcome == "added" {
				fleet++
			}
			return rows, importFleet(ctx, r, fleetFile(fleet, rows, environment), outcome, rows)
		}}
	}
	works := []*intake{
		importing(smallFleet, "office", "added"),
		importing(opts.Hosts, "office", "added"),
		importing(opts.Hosts, "office", "unchanged"),
		importing(opts.Hosts, "remote", "changed"),
	}
	if err := measureIntake(ctx, opts, r, "Rows", works); err != nil {
		return err
	}
	fmt.Fprintf(opts.Out, "\nEvery row had the expected outcome. The target is %d a second.\n", importTarget)
	return nil
}

func fleetFile(fleet, rows int, environment string) []byte {
	file := []byte("provider_id,hostname,role,environment,criticality,tags\n")
	for i := range rows {
		file = fmt.Appendf(file, "f%[1]d-%[2]x,pc%[2]d-f%[1]d.corp.example,workstation,%[3]s,%[4]d,floor-%[5]d;managed\n", fleet, i, environment, i%5, i%40)
	}
	return file
}

func importFleet(ctx context.Context, r *rig.Rig, file []byte, outcome string, rows int) error {
	path := r.Path("fleet.csv")
	if err := os.WriteFile(path, file, 0o600); err != nil {
		return err
	}
	printed, err := r.CLI(ctx, "inventory", "import", path, "--account", "endpoints", "--json")
	if err != nil {
		return err
	}
	var report struct {
		Summary map[string]int `json:"summary"`
	}
	if err := json.Unmarshal(printed, &report); err != nil || report.Summary[outcome] != rows {
		return fmt.Errorf("%d rows should be %s, and the import printed: %.400s", rows, outcome, printed)
	}
	return nil
}
