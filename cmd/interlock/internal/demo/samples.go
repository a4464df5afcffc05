package demo

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"net/http"

	"github.com/go-json-experiment/json"

	"interlock/server/kernel"
	"interlock/server/policy"
)

// sendSamples makes real requests, so that the console opens with executed,
// denied and held ones. It leaves ws1, srv1 and most of the limit to the user.
func (d *demo) sendSamples(ctx context.Context) error {
	host := func(label string) kernel.Target {
		return kernel.Target{Kind: kernel.ByHostname, Value: label + "." + domain}
	}
	user := func(name string) kernel.Target {
		return kernel.Target{Kind: kernel.ByUsername, Value: name + "@" + domain}
	}
	type sample struct {
		agent, operation string
		target           kernel.Target
		why              string
		arguments        policy.Arguments
	}
	samples := []sample{
		{"a", "identity.revoke_sessions", user("user19"), "A session token was replayed from a new country.", nil},
		{"b", "identity.disable", user("user20"), "The mailbox is sending phishing mail.", nil},
		{"b", "endpoint.isolate", host("dc1"), "Unusual replication traffic.", nil},
		{"a", "endpoint.isolate", host("srv20"), "A web shell was written to the upload folder.", nil},
		{"b", "identity.disable", user("operator2"), "Many failed second factors, then a success.", nil},
	}
	if last := host(fmt.Sprint("ws", d.Workstations)); d.Workstations > 1 && d.FleetLimit >= 10 {
		samples = append(samples,
			sample{"a", "endpoint.isolate", last, "It is beaconing to a known command server.", nil},
			sample{"a", "endpoint.lift_isolation", last, "It has been reimaged.", policy.Arguments{"reason": "remediated"}},
		)
	}
	for i, s := range samples {
		err := d.post(ctx, "/v1/execute", d.Agents[s.agent], kernel.Request{
			Operation: s.operation, Target: s.target, Arguments: s.arguments, Reference: fmt.Sprint("SAMPLE-", i+1),
			Claims: kernel.Claims{IncidentID: incident, Justification: s.why},
		})
		if err != nil {
			return err
		}
	}
	return nil
}

func (d *demo) post(ctx context.Context, path, token string, v any) error {
	body, err := json.Marshal(v)
	if err != nil {
		return err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, d.URL+path, bytes.NewReader(body))
	if err != nil {
		return err
	}
	request.Header.Set("Authorization", "Bearer "+token)
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return err
	}
	defer func() { _ = response.Body.Close() }()
	answer, err := io.ReadAll(response.Body)
	// A low --rate-limit may turn some samples away, and the demo can do without them.
	if response.StatusCode >= http.StatusBadRequest && response.StatusCode != http.StatusTooManyRequests {
		return fmt.Errorf("%s answered %s: %s", path, response.Status, answer)
	}
	return err
}
