package chaos

import (
	"context"
	"fmt"
	"math/rand/v2"
	"net/http"
	"sync"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"interlock/harness/rig"
)

const (
	patience    = 2 * time.Second // of a caller, before it hangs up and tries the next replica
	outage      = 2 * time.Minute // the longest that a request may go unanswered by all
	activations = 250             // one for this many requests
)

// load plays the agents and the people, and remembers what they were told.
type load struct {
	*cluster
	seed uint64

	mu       sync.Mutex
	answers  []answer
	approved []string // the executions that the reviewer tried to approve
}

// request depends only on the seed and i, so any caller can send it again.
func (l *load) request(i int) (token string, request rig.Request) {
	random := rand.New(rand.NewPCG(l.seed, uint64(2*i+1)))
	host := fmt.Sprint("ws", 1+random.IntN(workstations))
	switch roll := random.IntN(20); {
	case roll == 0:
		host = "dc1"
	case roll < 4:
		host = fmt.Sprint("srv", 1+random.IntN(servers))
	}
	request = rig.Isolate(host, fmt.Sprint("R-", i))
	if token = []string{l.Agents.A, l.Agents.B, l.Agents.Gate}[random.IntN(3)]; token == l.Agents.Gate {
		request.Operation = "gate.endpoint.isolate"
	}
	return token, request
}

// play makes request i and sees it through. Some callers then repeat a recent request, or any earlier one.
func (l *load) play(ctx context.Context, i int) error {
	random := rand.New(rand.NewPCG(l.seed, uint64(2*i+2)))
	if i%activations == activations-1 {
		l.activate(ctx, random.IntN(replicas), l.bundles[(i/activations)%len(l.bundles)])
	}
	view, err := l.send(ctx, random, i)
	if err != nil {
		return err
	}
	if view.State == "PENDING_APPROVAL" && random.IntN(10) > 0 { // The rest expire.
		l.decide(ctx, random.IntN(replicas), view, random.IntN(5) > 0)
		_, err = l.send(ctx, random, i)
	} else if roll := random.IntN(10); roll < 2 {
		_, err = l.send(ctx, random, i-random.IntN(1+[]int{min(i, callers), i}[roll]))
	}
	return err
}

// send tries replica after replica until one answers with an execution, and uses the grant if there is one.
func (l *load) send(ctx context.Context, random *rand.Rand, i int) (view rig.View, err error) {
	token, request := l.request(i)
	replica, roll := random.IntN(replicas), random.IntN(20)
	view, err = l.insist(ctx, replica, token, request.Reference, func(ctx context.Context, agent rig.Agent) (rig.View, error) {
		return agent.Execute(ctx, request)
	})
	if err != nil || view.Checkpoint.Grant == nil {
		return view, err
	}
	report, err := l.act(ctx, view.Checkpoint.Grant)
	if err != nil || report == nil || roll == 0 { // Some callers die before they report.
		return view, err
	}
	return l.insist(ctx, replica+1, token, request.Reference, func(ctx context.Context, agent rig.Agent) (rig.View, error) {
		reported, err := agent.Report(ctx, view.ExecutionID, report)
		if reported.Code == "INVALID_STATE" && report["journal"] == nil { // The operator knew more, and came first.
			return agent.Status(ctx, view.ExecutionID)
		}
		return reported, err
	})
}

// insist repeats a call through outages. Any other refusal is the gateway's fault, and ends the run.
func (l *load) insist(ctx context.Context, replica int, token, reference string, call func(context.Context, rig.Agent) (rig.View, error)) (rig.View, error) {
	for began, tries := time.Now(), 1; ; replica, tries = replica+1, tries+1 {
		attempt, cancel := context.WithTimeout(ctx, patience*time.Duration(1+tries/replicas))
		view, err := call(attempt, rig.Agent{Client: l.via(replica, rig.Client{Token: token})})
		cancel()
		if err == nil && view.ExecutionID != "" {
			l.mu.Lock()
			defer l.mu.Unlock()
			l.answers = append(l.answers, answer{reference, view.ExecutionID, view.PlanHash, view.State, view.Denial})
			return view, nil
		}
		passing := err != nil || view.Status == http.StatusServiceUnavailable || view.Status == http.StatusTooManyRequests
		if !passing || time.Since(began) > outage || !pause(ctx, time.Duration(min(tries, 10))*20*time.Millisecond) {
			return view, fmt.Errorf("%s got no execution; the last answer was %s (%v)", reference, view.Answer, err) //nolint:errorlint // It may be nil.
		}
	}
}

// act calls the provider once, as a Gate story does, and returns what to report. A re-grant is left alone.
func (l *load) act(ctx context.Context, text jsontext.Value) (report map[string]any, _ error) {
	var grant struct {
		Secret  string         `json:"report_secret"`
		Command jsontext.Value `json:"provider_command"`
	}
	if err := json.Unmarshal(text, &grant); err != nil || grant.Secret == "" {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	answer, unanswered := rig.Client{URL: l.provider.URL, Token: l.ProviderToken}.Do(ctx, http.MethodPost, "/v1/contain", grant.Command)
	report = map[string]any{"report_secret": grant.Secret, "outcome": "UNKNOWN", "reported_at": time.Now().UTC().Format(time.RFC3339)}
	var signed journal
	if unanswered == nil && json.Unmarshal(answer.Body, &signed) == nil {
		report = map[string]any{"report_secret": grant.Secret, "outcome": "FAILED_NOT_EXECUTED", "reason": signed.Record.Outcome, "journal": jsontext.Value(answer.Body)}
		if signed.Record.Outcome == "EXECUTED" {
			report["outcome"] = "EXECUTED"
		}
	}
	return report, nil
}

// decide clicks once. The click may be lost, or come too late.
func (l *load) decide(ctx context.Context, replica int, view rig.View, approve bool) {
	if approve {
		l.mu.Lock()
		l.approved = append(l.approved, view.ExecutionID)
		l.mu.Unlock()
	}
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	_ = l.via(replica, l.reviewer).GraphQL(ctx,
		`mutation($id: ID!, $hash: String!, $approve: Boolean!) { decideApproval(id: $id, planHash: $hash, approve: $approve) { id } }`,
		map[string]any{"id": view.ApprovalID, "hash": view.PlanHash, "approve": approve}, nil)
}

// activate tries once. The log says which activations took.
func (l *load) activate(ctx context.Context, replica int, hash string) {
	ctx, cancel := context.WithTimeout(ctx, 5*patience)
	defer cancel()
	cmd := l.Command(ctx, l.AdminToken, "bundle", "activate", hash)
	cmd.Env = append(cmd.Env, "INTERLOCK_URL="+l.gateways[replica].Load().URL)
	_ = cmd.Run()
}

// operate is the administrator who settles abandoned grants, which would otherwise fill the limits for good.
// What fails in one round is met again in the next.
func (l *load) operate(ctx context.Context) {
	for round := 0; pause(ctx, 300*time.Millisecond); round++ {
		attempt, cancel := context.WithTimeout(ctx, patience)
		ids, _ := query[struct{ ID string }](attempt, l.database, `SELECT id::text FROM executions WHERE state = 'INDETERMINATE' AND path = 'gate'`)
		for _, e := range ids {
			_, _ = l.via(round, l.admin).Do(attempt, http.MethodPost, "/api/console/v1/executions/"+e.ID+"/reconcile",
				map[string]any{"reason": "The caller has gone.", "cancel_if_missing": true})
		}
		cancel()
	}
}
