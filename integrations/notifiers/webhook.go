package notifiers

import (
	"context"
	"encoding/base64"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"

	"interlock/server/fault"
	"interlock/server/notices"
)

type webhookSecrets struct {
	URL           string `json:"url"`
	SigningSecret string `json:"signing_secret"`
}

// webhook is a receiver of Standard Webhooks.
type webhook struct {
	url    string
	signer *standardwebhooks.Webhook
}

func newWebhook(_ struct{}, secrets webhookSecrets) (notices.Notifier, error) {
	if err := checkURL("secrets.url", secrets.URL); err != nil {
		return nil, err
	}
	encoded, prefixed := strings.CutPrefix(secrets.SigningSecret, "whsec_")
	key, err := base64.StdEncoding.DecodeString(encoded)
	if !prefixed || err != nil || len(key) < 24 || len(key) > 64 {
		return nil, fault.Invalid("secrets.signing_secret", "must be whsec_ and then 24 to 64 random bytes in base64")
	}
	signer, err := standardwebhooks.NewWebhookRaw(key)
	return webhook{secrets.URL, signer}, err
}

func (w webhook) Send(ctx context.Context, m *notices.Message) error {
	body, err := json.Marshal(object{"type": "notice." + strings.ToLower(string(m.Topic)), "timestamp": m.At.UTC(), "data": m}, json.Deterministic(true))
	if err != nil {
		return err
	}
	id, now := "msg_"+m.ID.String(), time.Now()
	signature, err := w.signer.Sign(id, now, body)
	if err != nil {
		return err
	}
	return post(ctx, w.url, body, http.Header{
		"Webhook-Id": {id}, "Webhook-Timestamp": {strconv.FormatInt(now.Unix(), 10)}, "Webhook-Signature": {signature},
	})
}
