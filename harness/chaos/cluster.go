package chaos

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/go-json-experiment/json"

	"interlock/harness/faultproxy"
	"interlock/harness/rig"
)

const replicas = 3

// cluster is the system on trial. Its gateways reach PostgreSQL and the provider only through proxies.
type cluster struct {
	*rig.Rig
	gateways        [replicas]atomic.Pointer[rig.Process]
	database        string // the way round the relay
	relay           *relay
	provider        *faultproxy.Proxy
	reviewer, admin rig.Client
	bundles         []string // the hash of each variant
}

// startCluster has the demo seed a tenant, and then replaces it with three plain gateways.
func startCluster(ctx context.Context, binary string) (_ *cluster, err error) {
	r, err := rig.Start(ctx, binary, "--no-samples", "--hosts", strconv.Itoa(workstations))
	if err != nil {
		return nil, err
	}
	c := &cluster{Rig: r, database: r.DatabaseURL}
	defer func() {
		if err != nil {
			err = errors.Join(err, c.close())
		}
	}()
	if err := c.StartProvider(ctx); err != nil {
		return nil, err
	}
	c.provider = faultproxy.Start(c.ProviderURL)
	if err := c.configure(ctx); err != nil {
		return nil, err
	}
	c.Gateway.Kill() // PostgreSQL outlives it.
	if c.relay, err = startRelay(ctx, c.database); err != nil {
		return nil, err
	}
	c.DatabaseURL = c.relay.url
	for i := range replicas {
		if err := c.startGateway(ctx, i); err != nil {
			return nil, err
		}
	}
	return c, nil
}

func (c *cluster) configure(ctx context.Context) (err error) {
	if err := (rig.Client{URL: c.URL, Token: c.AdminToken}).GraphQL(ctx, `mutation($settings: JSON, $secrets: JSON) {
		updateAccount(id: "endpoints", input: {settings: $settings, secrets: $secrets}) { id }
		updateSettings(input: {sendSeconds: 2, actSeconds: 2, approvalSeconds: 3}) { id } }`, map[string]any{
		"settings": map[string]any{"url": c.provider.URL, "key_id": c.ProviderKeyID},
		"secrets":  map[string]any{"dispatch_token": c.ProviderToken, "control_token": c.ProviderControlToken, "journal_key": c.ProviderJournalKey},
	}, nil); err != nil {
		return err
	}
	for _, variant := range variants {
		if err := c.addBundle(ctx, variant); err != nil {
			return err
		}
	}
	if c.reviewer, err = rig.SignIn(ctx, c.URL, c.Reviewer); err != nil {
		return err
	}
	c.admin, err = rig.SignIn(ctx, c.URL, c.Admin)
	return err
}

func (c *cluster) addBundle(ctx context.Context, variant limits) error {
	dir, err := os.MkdirTemp(c.Path(""), "bundle-")
	if err != nil {
		return err
	}
	for name, content := range variant.files() {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(content), 0o600); err != nil {
			return err
		}
	}
	out, err := c.CLI(ctx, "bundle", "create", dir, "--json")
	if err != nil {
		return err
	}
	var bundle struct {
		Hash string `json:"hash"`
	}
	if err := json.Unmarshal(out, &bundle); err != nil {
		return err
	}
	c.bundles = append(c.bundles, bundle.Hash)
	for _, verb := range []string{"validate", "activate"} {
		if _, err := c.CLI(ctx, "bundle", verb, bundle.Hash); err != nil {
			return err
		}
	}
	return nil
}

func (c *cluster) startGateway(ctx context.Context, i int) error {
	p, err := c.Replica(ctx, "--rate-limit", "0")
	if err == nil {
		c.gateways[i].Store(p)
	}
	return err
}

// via returns the client as it would call one of the replicas, of which any number names one.
func (c *cluster) via(replica int, client rig.Client) rig.Client {
	client.URL = c.gateways[replica%replicas].Load().URL
	return client
}

// crashDatabase ends every PostgreSQL process with no checkpoint, so that the next start must recover from the WAL.
func (c *cluster) crashDatabase(ctx context.Context) error {
	pidFile := filepath.Join(c.DataDir, "postgres", "postmaster.pid")
	text, err := os.ReadFile(pidFile)
	if err != nil {
		return err
	}
	first, _, _ := strings.Cut(string(text), "\n")
	pid, err := strconv.Atoi(first)
	if err != nil || pid <= 1 {
		return fmt.Errorf("%s names no process", pidFile)
	}
	if err := syscall.Kill(pid, syscall.SIGQUIT); err != nil {
		return err
	}
	for err == nil && pause(ctx, 20*time.Millisecond) {
		_, err = os.Stat(pidFile)
	}
	return c.StartDatabase(ctx)
}

func (c *cluster) close() error {
	err := c.Close()
	if c.provider != nil {
		c.provider.Close()
	}
	if c.relay != nil {
		err = errors.Join(err, c.relay.listener.Close())
	}
	return err
}
