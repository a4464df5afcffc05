package demo

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/google/uuid"
)

const (
	readyFile = "demo.json"
	stateFile = "demo-state.json"
)

// Ready is demo.json. Scripts rely on its names.
type Ready struct {
	URL                  string            `json:"url"`
	DatabaseURL          string            `json:"database_url"`
	TenantID             uuid.UUID         `json:"tenant_id"`
	AccountID            uuid.UUID         `json:"account_id"`
	ProviderURL          string            `json:"provider_url"`
	ProviderToken        string            `json:"provider_token"`
	ProviderControlToken string            `json:"provider_control_token"`
	ProviderKeyID        string            `json:"provider_key_id"`
	ProviderJournalKey   string            `json:"provider_journal_key"`
	SignalToken          string            `json:"signal_token"`
	AdminToken           string            `json:"admin_token"`
	LogPublicKey         string            `json:"log_public_key"`
	Agents               map[string]string `json:"agents"`
	Reviewer             Login             `json:"reviewer"`
	Admin                Login             `json:"admin"`
}

// Login is how a person signs in.
type Login struct {
	Email    string `json:"email"`
	Password string `json:"password"`
}

// state is what one run leaves for the next.
type state struct {
	Ready
	Workstations int `json:"workstations"`
	FleetLimit   int `json:"fleet_limit"`
}

func (d *demo) load() error {
	text, err := os.ReadFile(d.path(stateFile))
	if errors.Is(err, fs.ErrNotExist) {
		d.state = state{Workstations: 200, FleetLimit: 20, Ready: Ready{
			ProviderToken: rand.Text(), ProviderControlToken: rand.Text(), ProviderKeyID: "demo", ProviderJournalKey: rand.Text(),
			Agents:   map[string]string{},
			Reviewer: Login{"reviewer@demo.example", rand.Text()}, Admin: Login{"admin@demo.example", rand.Text()},
		}}
		return nil
	}
	if err == nil {
		err = json.Unmarshal(text, &d.state)
	}
	if err != nil {
		return fmt.Errorf("read %s: %w", d.path(stateFile), err)
	}
	return nil
}

// writeJSON replaces a file at once, readable by its owner alone.
func writeJSON(path string, v any) error {
	text, err := json.Marshal(v, jsontext.WithIndent("  "), json.Deterministic(true))
	if err != nil {
		return err
	}
	f, err := os.CreateTemp(filepath.Dir(path), ".demo-*")
	if err != nil {
		return err
	}
	_, err = f.Write(append(text, '\n'))
	if err := errors.Join(err, f.Sync(), f.Close()); err != nil {
		return err
	}
	return os.Rename(f.Name(), path)
}

// lock keeps a second demo out of the folder, where it would share the provider's journal.
func lock(dir string) (unlock func(), err error) {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, err
	}
	f, err := os.OpenFile(filepath.Join(dir, "demo.lock"), os.O_CREATE|os.O_RDWR, 0o600)
	if err != nil {
		return nil, err
	}
	unlock = func() { _ = f.Close() }
	if syscall.Flock(int(f.Fd()), syscall.LOCK_EX|syscall.LOCK_NB) != nil {
		unlock()
		return nil, fmt.Errorf("a demo is already running in %s; stop it, or choose another --data-dir", dir)
	}
	return unlock, nil
}
