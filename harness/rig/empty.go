package rig

import (
	"context"
	"crypto/rand"
	"regexp"
	"strings"

	"github.com/go-json-experiment/json"
)

var (
	listening       = regexp.MustCompile(`listening (?:on |url=)(http://\S+)`)
	privateDatabase = regexp.MustCompile(`database_url="([^"]+)"`)
)

// StartEmpty runs `interlock serve` on an empty database, and the mock provider
// in a process of its own. Of Demo, it fills in only the addresses and the provider's secrets.
func StartEmpty(ctx context.Context, binary string, flags ...string) (*Rig, error) {
	r, err := newRig(binary, flags)
	if err != nil {
		return nil, err
	}
	if err = r.StartProvider(ctx); err == nil {
		r.Gateway, err = r.serve(ctx, anyPort)
	}
	if err != nil {
		_ = r.Close() // it would only repeat err
		return nil, err
	}
	r.URL = r.Gateway.URL
	if match := privateDatabase.FindStringSubmatch(r.Gateway.Log()); match != nil {
		r.DatabaseURL = match[1]
	}
	return r, nil
}

// ProviderJournal is the journal file of StartProvider's provider, in the rig's folder.
const ProviderJournal = "provider.jsonl"

// StartProvider runs a mock provider in a process of its own, and fills in its address and secrets.
func (r *Rig) StartProvider(ctx context.Context) (err error) {
	r.ProviderToken, r.ProviderControlToken, r.ProviderJournalKey, r.ProviderKeyID = rand.Text(), rand.Text(), rand.Text(), "mock"
	r.MockProvider, err = r.listen(ctx, []string{
		"INTERLOCK_MOCK_DISPATCH_TOKEN=" + r.ProviderToken, "INTERLOCK_MOCK_CONTROL_TOKEN=" + r.ProviderControlToken,
		"INTERLOCK_MOCK_JOURNAL_KEY=" + r.ProviderJournalKey,
	}, "mock-provider", "--listen", anyPort, "--journal", r.Path(ProviderJournal))
	if err == nil {
		r.ProviderURL = r.MockProvider.URL
	}
	return err
}

// StartDatabase starts the private PostgreSQL alone, by killing a gateway once it has done so.
func (r *Rig) StartDatabase(ctx context.Context) error {
	starter, err := r.listen(ctx, nil, "serve", "--data-dir", r.DataDir, "--listen", anyPort)
	if err == nil {
		starter.Kill()
	}
	return err
}

// listen launches a server, and learns its address from what it prints.
func (r *Rig) listen(ctx context.Context, env []string, args ...string) (*Process, error) {
	p, err := r.Launch(env, args...)
	if err != nil {
		return nil, err
	}
	return p, p.await(ctx, func(context.Context) bool {
		if match := listening.FindStringSubmatch(p.Log()); match != nil {
			p.URL = match[1]
		}
		return p.URL != ""
	})
}

// Tenant is a tenant and its first administrator.
type Tenant struct {
	ID    string `json:"tenant_id"`
	Token string `json:"token"`
	Login
}

// CreateTenant runs `interlock tenant create`.
func (r *Rig) CreateTenant(ctx context.Context, name, admin string) (t Tenant, err error) {
	out, err := r.CLI(ctx, "tenant", "create", name, "--admin", admin, "--data-dir", r.DataDir, "--json")
	if err == nil {
		err = json.Unmarshal(out, &t)
	}
	return t, err
}

// Revive runs StartEmpty's gateway again after a kill, on the same data and address.
func (r *Rig) Revive(ctx context.Context) (err error) {
	r.Gateway, err = r.serve(ctx, strings.TrimPrefix(r.URL, "http://"))
	return err
}

func (r *Rig) serve(ctx context.Context, address string) (*Process, error) {
	return r.listen(ctx, nil, append([]string{"serve", "--data-dir", r.DataDir, "--listen", address}, r.flags...)...)
}
