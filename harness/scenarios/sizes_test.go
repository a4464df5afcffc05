package scenarios_test

import (
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"interlock/harness/rig"
)

// spaces never ends, so whatever refuses it has not read it all.
type spaces struct{}

func (spaces) Read(p []byte) (int, error) {
	for i := range p {
		p[i] = ' '
	}
	return len(p), nil
}

func TestEveryInputPastItsLimitIsRefusedByName(t *testing.T) {
	d := start(t, "--hosts", "1")
	admin := must(rig.SignIn(t.Context(), d.URL, d.Admin)).Header.Get("Cookie")
	const execution = "/executions/6ba7b810-9dad-11d1-80b4-00c04fd430c8"

	for _, c := range []struct {
		path, token string
		limit       int64
		says        string
	}{
		{"/v1/execute", d.Agents.A, 16 << 10, "16 KiB"},
		{"/v1" + execution + "/outcome", d.Agents.Gate, 16 << 10, "16 KiB"},
		{"/api/console/v1" + execution + "/reconcile", "", 16 << 10, "16 KiB"},
		{"/mcp", d.Agents.A, 64 << 10, "64 KiB"},
		{"/v1/signals", d.SignalToken, 16 << 10, "16 KiB"},
		{"/v1/signals/batch", d.SignalToken, 2 << 20, "2 MiB"},
		{"/v1/inventory", d.AdminToken, 32 << 20, "32 MiB"},
		{"/v1/incidents", d.AdminToken, 32 << 20, "32 MiB"},
		{"/api/console/v1/inventory/import?account=endpoints", "", 128 << 20, "128 MiB"},
		{"/graphql", d.AdminToken, 2 << 20, "2 MiB"},
		{"/auth/login", "", 4 << 10, "4 KiB"},
		{"/auth/setup", "", 4 << 10, "4 KiB"},
		{"/auth/link", "", 4 << 10, "4 KiB"},
	} {
		request := must(http.NewRequestWithContext(t.Context(), http.MethodPost, d.URL+c.path, io.LimitReader(spaces{}, c.limit+1)))
		request.ContentLength = c.limit + 1
		request.Header = http.Header{"Content-Type": {"application/json"}, "Expect": {"100-continue"}, "Cookie": {admin}}
		if c.token != "" {
			request.Header.Set("Authorization", "Bearer "+c.token)
			request.Header.Del("Cookie")
		}
		response, err := http.DefaultClient.Do(request)
		if err != nil {
			t.Fatal(err)
		}
		body := must(io.ReadAll(response.Body))
		response.Body.Close()
		if response.StatusCode != http.StatusRequestEntityTooLarge || !strings.Contains(string(body), c.says) {
			t.Errorf("%s: %d %s", c.path, response.StatusCode, body)
		}
	}

	long := strings.Repeat("a", 40<<10)
	for path, header := range map[string]http.Header{"/v1/me?" + long: nil, "/v1/me": {"Prefer": {long}}} {
		if answer := must(rig.Client{URL: d.URL, Header: header}.Do(t.Context(), http.MethodGet, path, nil)); answer.Status != http.StatusRequestHeaderFieldsTooLarge {
			t.Errorf("%.10s: %s", path, answer)
		}
	}

	bundle := t.TempDir()
	if err := os.WriteFile(filepath.Join(bundle, "bundle.yaml"), make([]byte, 256<<10+1), 0o600); err != nil {
		t.Fatal(err)
	}
	producer := "defender-producer --once --tenant-id t --client-id c --login-url " + d.URL + " --api-url " + d.URL
	for line, says := range map[string]string{
		"agent list --token-file /dev/stdin":                "16 KiB",
		"inventory classify /dev/stdin --account endpoints": "256 KiB",
		"inventory import /dev/stdin --account endpoints":   "128 MiB",
		"bundle test " + bundle:                             "256 KiB",
		"audit verify /dev/stdin --key " + d.LogPublicKey:   "8 MiB",
		producer + " --mapping /dev/stdin":                  "64 MiB",
		producer + " --ca-file /dev/stdin":                  "4 MiB",
		"serve --listen 127.0.0.1:0 --data-dir " + d.DataDir + " --tls-cert /dev/stdin --tls-key /dev/stdin": "1 MiB",
	} {
		cmd := d.Command(t.Context(), d.AdminToken, strings.Fields(line)...)
		cmd.Stdin, cmd.Env = spaces{}, append(cmd.Env, "INTERLOCK_DEFENDER_CLIENT_SECRET=secret")
		if out, err := cmd.CombinedOutput(); err == nil || !strings.Contains(string(out), says) {
			t.Errorf("%s: %v: %s", line, err, out)
		}
	}
}
