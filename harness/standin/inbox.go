package standin

import (
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/base64"
	"io"
	"net/http"
	"slices"
	"strings"
	"sync"

	"github.com/go-json-experiment/json"
)

// Notice is a message as its reader would meet it.
type Notice struct {
	Title, Link string
	Raw         string // the whole body

	ID     string // a webhook's id, a page's dedup key, or a mail's Message-ID
	Type   string // a webhook's type, or trigger or resolve
	Count  int    // of a webhook
	Digest bool   // likewise
	To     string // of a mail
}

// tray holds what has arrived.
type tray struct {
	mu      sync.Mutex
	notices []Notice
}

func (t *tray) put(n Notice) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.notices = append(t.notices, n)
}

// Notices returns, in order, those whose title or type holds some text.
func (t *tray) Notices(holding string) []Notice {
	t.mu.Lock()
	defer t.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(t.notices), func(n Notice) bool { return !strings.Contains(n.Title+"\n"+n.Type, holding) })
}

// Inbox is Slack, Teams, PagerDuty or a receiver of Standard Webhooks.
type Inbox struct {
	tray
	Kind   string // as a channel names it
	Secret string // in its address, or its routing key, or its signing secret
}

// NewInbox returns an empty one.
func NewInbox(kind string) *Inbox {
	if kind == "webhook" {
		return &Inbox{Kind: kind, Secret: "whsec_" + base64.StdEncoding.EncodeToString([]byte(rand.Text()))}
	}
	return &Inbox{Kind: kind, Secret: rand.Text()}
}

// Connection returns what a channel needs to reach it, when it is served at url.
func (b *Inbox) Connection(url string) (settings, secrets map[string]string) {
	switch b.Kind {
	case "slack":
		return nil, map[string]string{"url": url + "/services/" + b.Secret}
	case "teams":
		return nil, map[string]string{"url": url + "/invoke?api-version=1&sig=" + b.Secret}
	case "pagerduty":
		return map[string]string{"url": url + "/v2/enqueue"}, map[string]string{"routing_key": b.Secret}
	default:
		return nil, map[string]string{"url": url + "/hook", "signing_secret": b.Secret}
	}
}

// OpenPages returns the dedup keys that were triggered and not then resolved.
func (b *Inbox) OpenPages() (open []string) {
	for _, n := range b.Notices("") {
		if open = slices.DeleteFunc(open, func(key string) bool { return key == n.ID }); n.Type == "trigger" {
			open = append(open, n.ID)
		}
	}
	return open
}

func (b *Inbox) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	n := Notice{Raw: string(body)}
	read := map[string]func(*http.Request, *Notice) (int, string){"slack": b.slack, "teams": b.teams, "pagerduty": b.pagerDuty, "webhook": b.webhook}
	status, answer := read[b.Kind](r, &n)
	if status < http.StatusMultipleChoices {
		b.put(n)
	}
	w.WriteHeader(status)
	_, _ = io.WriteString(w, answer)
}

func (n *Notice) holds(v any) bool {
	return json.Unmarshal([]byte(n.Raw), v, json.MatchCaseInsensitiveNames(true)) == nil
}

func (b *Inbox) slack(r *http.Request, n *Notice) (int, string) {
	var m struct {
		Text   string
		Blocks []struct{ Text struct{ Type, Text string } }
	}
	if r.URL.Path != "/services/"+b.Secret {
		return http.StatusNotFound, "no_service"
	}
	valid := n.holds(&m) && m.Text != "" && len(m.Blocks) <= 50
	for _, block := range m.Blocks {
		text := block.Text.Text
		valid = valid && text != "" && len([]rune(text)) <= 3000
		if _, link, ok := strings.Cut(text, "<"); ok && n.Link == "" {
			n.Link, _, _ = strings.Cut(link, "|")
		}
	}
	if n.Title = m.Text; !valid {
		return http.StatusBadRequest, "invalid_payload"
	}
	return http.StatusOK, "ok"
}

func (b *Inbox) teams(r *http.Request, n *Notice) (int, string) {
	var m struct {
		Attachments []struct {
			ContentType string
			Content     struct {
				Body    []struct{ Inlines []struct{ Text string } }
				Actions []struct{ URL string }
			}
		}
	}
	switch {
	case r.URL.Query().Get("sig") != b.Secret:
		return http.StatusUnauthorized, ""
	case len(n.Raw) > 28<<10, !n.holds(&m), len(m.Attachments) != 1, m.Attachments[0].ContentType != "application/vnd.microsoft.card.adaptive":
		return http.StatusBadRequest, ""
	}
	card := m.Attachments[0].Content
	n.Title, n.Link = card.Body[0].Inlines[0].Text, card.Actions[0].URL
	return http.StatusAccepted, ""
}

func (b *Inbox) pagerDuty(_ *http.Request, n *Notice) (int, string) {
	var m struct {
		RoutingKey, EventAction, DedupKey, ClientURL string
		Payload                                      struct{ Summary, Source, Severity string }
	}
	valid := n.holds(&m) && m.RoutingKey == b.Secret
	trigger := m.EventAction == "trigger" && m.Payload.Summary != "" && m.Payload.Source != "" &&
		slices.Contains([]string{"critical", "error", "warning", "info"}, m.Payload.Severity)
	if resolve := m.EventAction == "resolve" && m.DedupKey != ""; !valid || !trigger && !resolve {
		return http.StatusBadRequest, `{"status":"invalid event"}`
	}
	n.ID, n.Type, n.Title, n.Link = m.DedupKey, m.EventAction, m.Payload.Summary, m.ClientURL
	return http.StatusAccepted, `{"status":"success"}`
}

func (b *Inbox) webhook(r *http.Request, n *Notice) (int, string) {
	var m struct {
		Type string
		Data struct {
			Title, Link string
			Count       int
			Digest      bool
		}
	}
	key, _ := base64.StdEncoding.DecodeString(strings.TrimPrefix(b.Secret, "whsec_"))
	mac := hmac.New(sha256.New, key)
	n.ID = r.Header.Get("webhook-id")
	_, _ = io.WriteString(mac, n.ID+"."+r.Header.Get("webhook-timestamp")+"."+n.Raw)
	if !slices.Contains(strings.Fields(r.Header.Get("webhook-signature")), "v1,"+base64.StdEncoding.EncodeToString(mac.Sum(nil))) || !n.holds(&m) {
		return http.StatusUnauthorized, ""
	}
	n.Type, n.Title, n.Link, n.Count, n.Digest = m.Type, m.Data.Title, m.Data.Link, m.Data.Count, m.Data.Digest
	return http.StatusNoContent, ""
}
