package httpconnector

import (
	"strings"

	"interlock/server/fault"
	"interlock/server/wire"
)

const (
	maxKeyIDLength  = 128
	maxSecretLength = 4096
	minKeyLength    = 16
)

// Settings is the part of an account that administrators can read back.
type Settings struct {
	URL   string `json:"url"` // the routes are under URL/v1/; optional if there are no tokens
	KeyID string `json:"key_id"`
}

// Secrets is the write-only part. An account that is used only through Gate
// needs no tokens, and can then only verify journals.
type Secrets struct {
	DispatchToken string `json:"dispatch_token"`
	ControlToken  string `json:"control_token"`
	JournalKey    string `json:"journal_key"` // its UTF-8 bytes are the HMAC key
}

func check(settings Settings, secrets Secrets) error {
	if settings.URL != "" || secrets.DispatchToken != "" || secrets.ControlToken != "" {
		if err := wire.Address("settings.url", settings.URL); err != nil {
			return err
		}
	}
	if settings.KeyID == "" {
		return fault.Invalid("settings.key_id", "is required: it is the key_id in the provider's journals")
	}
	if err := wire.Line("settings.key_id", settings.KeyID, maxKeyIDLength); err != nil {
		return err
	}
	if n := len(secrets.JournalKey); n < minKeyLength || n > maxSecretLength {
		return fault.Invalid("secrets.journal_key", "must be %d to %d bytes", minKeyLength, maxSecretLength)
	}
	if err := checkToken("secrets.dispatch_token", secrets.DispatchToken); err != nil {
		return err
	}
	return checkToken("secrets.control_token", secrets.ControlToken)
}

func checkToken(field, token string) error {
	if len(token) > maxSecretLength || strings.ContainsFunc(token, func(r rune) bool { return r <= ' ' || r > '~' }) {
		return fault.Invalid(field, "must be at most %d visible ASCII characters, with no space or line break", maxSecretLength)
	}
	return nil
}
