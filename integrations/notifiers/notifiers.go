// Package notifiers owns how a notice looks and travels in each outside system.
// It decides nothing about who is told, or when. Whatever a message says goes
// where the receiver shows plain text, and the only link is the message's own.
package notifiers

import (
	"strings"

	"interlock/server/notices"
	"interlock/server/wire"
)

// Kinds is every notifier, by the name that a channel gives.
var Kinds = map[string]notices.Kind{
	"email":     {Mails: true, Open: opener(newEmail)},
	"slack":     {Open: opener(newSlack)},
	"teams":     {Open: opener(newTeams)},
	"pagerduty": {Pages: true, Open: opener(newPagerDuty)},
	"webhook":   {Open: opener(newWebhook)},
}

const linkLabel = "Open in Interlock"

type object = map[string]any

func opener[Settings, Secrets any](build func(Settings, Secrets) (notices.Notifier, error)) func(settings, secrets []byte) (notices.Notifier, error) {
	return func(settingsJSON, secretsJSON []byte) (notices.Notifier, error) {
		var given struct {
			Settings Settings `json:"settings"`
			Secrets  Secrets  `json:"secrets"`
		}
		// Decoded as one, so that a fault names its field in full.
		if err := wire.Decode([]byte(`{"settings":`+string(settingsJSON)+`,"secrets":`+string(secretsJSON)+`}`), &given); err != nil {
			return nil, err
		}
		return build(given.Settings, given.Secrets)
	}
}

// cut shortens text to at most this many characters.
func cut(text string, most int) string {
	if letters := []rune(text); len(letters) > most {
		return string(letters[:most-1]) + "…"
	}
	return text
}

// details is a message's text and fields, a line for each.
func details(m *notices.Message) string {
	lines := []string{m.Text, ""}
	for _, f := range m.Fields {
		lines = append(lines, f.Name+": "+f.Value)
	}
	return strings.TrimSpace(strings.Join(lines, "\n"))
}
