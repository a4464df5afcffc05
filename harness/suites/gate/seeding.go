package gate

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/jackc/pgx/v5"

	"interlock/harness/rig"
	"interlock/harness/trial"
)

func (s *site) seeding(t *trial.T) {
	unused := strings.Replace(seeded, "contracts:\n", "contracts:\n  unused: { incident: required }\n", 1)
	refusal := fmt.Sprint(validate(t, s.api(t), trial.Folder(t, map[string]string{"bundle.yaml": unused, "rules.cedar": rules})))
	t.Want("an unused contract is INVALID_COMPONENT", strings.Contains(refusal, "INVALID_COMPONENT") && strings.Contains(refusal, "unused"), true)

	demo := seedTwice(t)
	admin, starter, sample := rig.Client{URL: demo.URL, Token: demo.AdminToken}, trial.Folder(t, nil), trial.Folder(t, nil)
	s.CLI(t, "bundle", "init", starter, "--endpoints", "endpoints", "--identities", "identities")
	t.Want("problems in the starter bundle", validate(t, admin, starter), nil)
	_, err := t.Rig.CLIAs(t.Context(), admin.Token, "bundle", "pull", sample, "--url", admin.URL)
	t.Must(err)
	t.Want("problems in the demo's bundle", validate(t, admin, sample), nil)
}

func (s *site) api(t *trial.T) rig.Client { return rig.Client{URL: t.Rig.URL, Token: s.Token} }

// validate uploads a folder, and returns what the gateway finds wrong with it.
func validate(t *trial.T, admin rig.Client, folder string) error {
	var bundle struct {
		Hash string `json:"hash"`
	}
	created, err := t.Rig.CLIAs(t.Context(), admin.Token, "bundle", "create", folder, "--url", admin.URL, "--json")
	t.Must(err)
	t.Must(json.Unmarshal(created, &bundle))
	return admin.GraphQL(t.Context(), `mutation($id: ID!) { validateBundle(id: $id) { id } }`, trial.Object{"id": bundle.Hash}, nil)
}

// seedTwice starts a demo on a database that refuses the seed's last step, and again once it does not.
func seedTwice(t *trial.T) (demo rig.Demo) {
	const database = "seeding"
	dir := filepath.Join(trial.Folder(t, nil), "demo")
	store := []string{"--data-dir", dir, "--database-url", t.DatabaseURL(database)}
	start := func() *rig.Process {
		p, err := t.Rig.Launch(nil, append([]string{"demo", "--listen", "127.0.0.1:0", "--no-samples"}, store...)...)
		t.Must(err)
		t.Cleanup(func() { t.Must(p.Stop()) })
		return p
	}
	execSQL(t, "postgres", "CREATE DATABASE "+database)
	_, err := t.Rig.CLI(t.Context(), append([]string{"migrate"}, store...)...)
	t.Must(err)
	execSQL(t, database, "ALTER TABLE bundles ADD CONSTRAINT trial_fault CHECK (false)")

	ctx, cancel := context.WithTimeout(t.Context(), 2*time.Minute)
	defer cancel()
	first := start()
	code, err := first.Wait(ctx)
	t.Must(err)
	t.Want("the first seed failed at its bundle", code != 0 && strings.Contains(first.Log(), "trial_fault"), true)

	execSQL(t, database, "ALTER TABLE bundles DROP CONSTRAINT trial_fault")
	start()
	t.Eventually("the demo is ready", time.Minute, func() bool {
		ready, err := os.ReadFile(filepath.Join(dir, "demo.json"))
		return err == nil && json.Unmarshal(ready, &demo) == nil
	})
	t.Secret(demo.AdminToken, demo.Agents.A)
	view, err := rig.Agent{Client: rig.Client{URL: demo.URL, Token: demo.Agents.A}}.Execute(t.Context(), rig.Isolate("ws1", t.ID))
	t.Must(err)
	t.Want("a request after the second", view.State, "EXECUTED")
	return demo
}

func execSQL(t *trial.T, database, statement string) {
	conn, err := pgx.Connect(t.Context(), t.DatabaseURL(database))
	t.Must(err)
	defer conn.Close(t.Context())
	_, err = conn.Exec(t.Context(), statement)
	t.Must(err)
}
