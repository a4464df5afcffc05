package rig

import (
	"os"
	"path/filepath"
	"time"

	"github.com/go-json-experiment/json"
)

// Demo is demo.json: how to reach a running demo.
type Demo struct {
	URL                  string `json:"url"`
	DatabaseURL          string `json:"database_url"`
	TenantID             string `json:"tenant_id"`
	AccountID            string `json:"account_id"`
	ProviderURL          string `json:"provider_url"`
	ProviderToken        string `json:"provider_token"`
	ProviderControlToken string `json:"provider_control_token"`
	ProviderKeyID        string `json:"provider_key_id"`
	ProviderJournalKey   string `json:"provider_journal_key"`
	SignalToken          string `json:"signal_token"`
	AdminToken           string `json:"admin_token"`
	LogPublicKey         string `json:"log_public_key"`
	Agents               struct {
		A    string `json:"a"`
		B    string `json:"b"`
		Gate string `json:"gate"`
	} `json:"agents"`
	Reviewer Login `json:"reviewer"`
	Admin    Login `json:"admin"`
}

// Login is what a person signs in with.
type Login struct {
	Email    string `json:"email"`
	Password string `json:"password"`
}

// readDemo returns demo.json and when it was written, or the zero time if it is not there whole.
func readDemo(dataDir string) (Demo, time.Time) {
	var demo Demo
	path := filepath.Join(dataDir, "demo.json")
	info, err := os.Stat(path)
	if err != nil {
		return demo, time.Time{}
	}
	if text, err := os.ReadFile(path); err != nil || json.Unmarshal(text, &demo) != nil {
		return demo, time.Time{}
	}
	return demo, info.ModTime()
}
