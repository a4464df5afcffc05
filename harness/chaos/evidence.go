package chaos

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/jackc/pgx/v5"

	"interlock/harness/rig"
)

// evidence is four accounts of one run: the callers', the provider's, the tables' and the log's.
type evidence struct {
	answers  []answer
	approved []string
	calls    []call
	rows     []row
	events   []event
	bundles  map[string]limits // by hash
	audit    error             // of `audit verify` and `replay`
}

type answer struct{ reference, execution, planHash, state, denial string }

// call is a line of the provider's file. A repeated send has no journal.
type call struct {
	Operation  string  `json:"operation_id"`
	Resource   string  `json:"resource"`
	Dispatched bool    `json:"dispatched"`
	Mutated    bool    `json:"mutated"`
	Journal    journal `json:"journal"`
}

type journal struct {
	Record struct {
		Command struct {
			Execution string `json:"execution_id"`
			PlanHash  string `json:"plan_hash"`
		} `json:"command"`
		Outcome string    `json:"outcome"`
		At      time.Time `json:"occurred_at"`
	} `json:"record"`
}

// row is an execution and its charge, as the tables have them.
type row struct{ ID, State, Attention, Charge string }

type event struct {
	Kind string    `json:"kind"`
	At   time.Time `json:"at"`
	Data struct {
		Bundle    string `json:"hash"`
		Execution string `json:"execution"`
		PlanHash  string `json:"plan_hash"`
		Plan      plan   `json:"plan"`
		Status    struct {
			State  string `json:"state"`
			Charge string `json:"charge"`
		} `json:"status"`
	} `json:"data"`
}

// UnmarshalJSON leaves empty any line that is neither an activation nor a step of an execution.
func (e *event) UnmarshalJSON(line []byte) error {
	var head struct {
		Kind string `json:"kind"`
	}
	if err := json.Unmarshal(line, &head); err != nil || head.Kind != activated && !strings.HasPrefix(head.Kind, "execution.") {
		return err
	}
	type plain event
	return json.Unmarshal(line, (*plain)(e))
}

type plan struct {
	Agent struct {
		ID string `json:"id"`
	} `json:"agent"`
	Request struct {
		Reference string `json:"reference"`
		Target    struct {
			Value string `json:"value"`
		} `json:"target"`
	} `json:"request"`
}

// host is the provider's id of the target.
func (p plan) host() string {
	label, _, _ := strings.Cut(p.Request.Target.Value, ".")
	return label
}

// gather lets recovery finish, stops the gateways so that nothing moves, and reads what is left.
func (c *cluster) gather(ctx context.Context) (_ *evidence, err error) {
	for began := time.Now(); time.Since(began) < outage && pause(ctx, 100*time.Millisecond); {
		open, err := query[struct{ ID string }](ctx, c.database,
			`SELECT id::text FROM executions WHERE due_at IS NOT NULL OR state = 'INDETERMINATE' AND path = 'execute'`)
		if err != nil {
			return nil, err
		}
		if len(open) == 0 {
			break
		}
	}
	for i := range c.gateways {
		if err := c.gateways[i].Load().Stop(); err != nil {
			return nil, err
		}
	}
	e := &evidence{bundles: map[string]limits{}}
	for i, hash := range c.bundles {
		e.bundles[hash] = variants[i]
	}
	if e.rows, err = query[row](ctx, c.database, `SELECT coalesce(e.id, c.execution_id)::text, coalesce(e.state, ''), coalesce(e.attention, ''), coalesce(c.state, '')
		FROM executions e FULL JOIN charges c ON c.execution_id = e.id`); err != nil {
		return nil, err
	}
	if e.calls, err = readLines[call](c.Path(rig.ProviderJournal)); err != nil {
		return nil, err
	}
	export := c.Path("log.jsonl")
	if _, err := c.CLI(ctx, "audit", "export", "--data-dir", c.DataDir, "--database-url", c.database, "--out", export); err != nil {
		return nil, err
	}
	_, e.audit = c.CLI(ctx, "audit", "verify", export, "--key", c.LogPublicKey)
	if out, err := c.CLI(ctx, "replay", export, "--key", c.LogPublicKey, "--summary"); !strings.Contains(string(out), "Evidence completeness: complete") {
		e.audit = errors.Join(e.audit, err, fmt.Errorf("replay printed: %s", out))
	}
	e.events, err = readLines[event](export)
	return e, err
}

func query[Row any](ctx context.Context, url, sql string) ([]Row, error) {
	conn, err := pgx.Connect(ctx, url)
	if err != nil {
		return nil, err
	}
	defer conn.Close(ctx)
	rows, _ := conn.Query(ctx, sql) // CollectRows returns its error.
	return pgx.CollectRows(rows, pgx.RowToStructByPos[Row])
}

func readLines[Line any](path string) (all []Line, _ error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	lines := bufio.NewScanner(file)
	lines.Buffer(nil, 8<<20)
	for lines.Scan() {
		var line Line
		if err := json.Unmarshal(lines.Bytes(), &line); err != nil {
			return nil, fmt.Errorf("%s, line %d: %w", path, len(all)+1, err)
		}
		all = append(all, line)
	}
	return all, lines.Err()
}

// counts shows whether the run reached the cases that it is for.
func (e *evidence) counts() map[string]int {
	counts := map[string]int{"answers": len(e.answers)}
	for _, a := range e.answers {
		if a.denial == "limit" {
			counts["answers: denied by a limit"]++
		}
	}
	for _, r := range e.rows {
		counts["executions: "+r.State]++
	}
	for _, c := range e.calls {
		if c.Mutated {
			counts["effects"]++
		}
	}
	for _, ev := range e.events {
		if ev.Kind != "" {
			counts["events: "+ev.Kind]++
		}
	}
	return counts
}
