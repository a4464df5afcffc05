//go:debug x509usefallbackroots=1

package notifiers_test

import (
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"net/http/httptest"
	"os"
	"strings"
	"testing"

	"interlock/harness/standin"
	"interlock/integrations/notifiers"
	"interlock/server/fault"
	"interlock/server/notices"
)

// trusted serves a certificate for 127.0.0.1, which is the only one that this process trusts.
var trusted *tls.Config

func TestMain(m *testing.M) {
	server, roots := httptest.NewTLSServer(nil), x509.NewCertPool()
	roots.AddCert(server.Certificate())
	x509.SetFallbackRoots(roots)
	trusted = &tls.Config{Certificates: server.TLS.Certificates}
	server.Close()
	os.Exit(m.Run())
}

func TestABadConnectionIsRefusedByItsFieldAndWithoutItsSecret(t *testing.T) {
	t.Parallel()
	for _, c := range []struct{ kind, settings, secrets, field string }{
		{"slack", `{}`, `{}`, "secrets.url"},
		{"slack", `{}`, `{"url": "http://chat.example/SECRET"}`, "secrets.url"},
		{"teams", `{}`, `{"url": "https://user:SECRET@chat.example/"}`, "secrets.url"},
		{"teams", `{}`, `{"url": "https://chat.example/?sig=SECRET#x"}`, "secrets.url"},
		{"slack", `{"url": "https://chat.example/SECRET"}`, `{}`, "settings.url"},
		{"webhook", `{}`, `{"url": "https://hook.example", "signing_secret": "whsec_SECRETAA"}`, "secrets.signing_secret"},
		{"pagerduty", `{"url": "http://pager.example"}`, `{"routing_key": "SECRET"}`, "settings.url"},
		{"email", `{"server": "smtp.example", "from": "a@corp.example"}`, `{}`, "settings.server"},
		{"email", `{"server": "smtp.example:25", "from": "a@corp.example", "tls": "none"}`, `{}`, "settings.tls"},
		{"email", `{"server": "smtp.example:25", "from": "a@corp.example\r\nBcc: b@corp.example"}`, `{}`, "settings.from"},
		{"email", `{"server": "smtp.example:25", "from": "a@corp.example"}`, `{"password": "SECRET"}`, "settings.username"},
	} {
		_, err := notifiers.Kinds[c.kind].Open([]byte(c.settings), []byte(c.secrets))
		if f := fault.As(err); f == nil || f.Field != c.field || strings.Contains(f.Detail, "SECRET") {
			t.Errorf("%s %s %s: want a fault in %s, got %v", c.kind, c.settings, c.secrets, c.field, err)
		}
	}
}

func send(t *testing.T, kind, settings, secrets string) error {
	notifier, err := notifiers.Kinds[kind].Open([]byte(settings), []byte(secrets))
	if err != nil {
		t.Fatal(err)
	}
	return notifier.Send(t.Context(), &notices.Message{Title: "A title", To: "soc@corp.example"})
}

func TestAFailureNamesItsCauseAndNotTheAddress(t *testing.T) {
	t.Parallel()
	server := httptest.NewServer(standin.NewInbox("slack"))
	defer server.Close()
	for address, cause := range map[string]string{server.URL: "404 Not Found (no_service)", strings.Replace(server.URL, "http", "https", 1): "could not be reached"} {
		err := send(t, "slack", `{}`, fmt.Sprintf(`{"url": "%s/SECRET"}`, address))
		if text := fmt.Sprint(err); !strings.Contains(text, cause) || strings.Contains(text, "SECRET") {
			t.Errorf("want %q, got %v", cause, err)
		}
	}
}

func TestMailThatAsksForTLSIsNeverSentWithout(t *testing.T) {
	t.Parallel()
	box, err := standin.NewMailbox()
	if err != nil {
		t.Fatal(err)
	}
	defer box.Close()
	for _, mode := range []string{"starttls", "implicit", "none"} {
		settings := fmt.Sprintf(`{"server": %q, "from": "a@corp.example", "username": "u", "tls": %q}`, box.Address, mode)
		if err := send(t, "email", settings, fmt.Sprintf(`{"password": %q}`, box.Password)); (err == nil) != (mode == "none") {
			t.Errorf("%s, to a server with no TLS: %v", mode, err)
		}
	}
	if got := box.Notices(""); len(got) != 1 {
		t.Errorf("it took %v", got)
	}
}

func TestMailGoesOverTLSOnlyToTheServerThatItsCertificateNames(t *testing.T) {
	t.Parallel()
	for _, mode := range []string{"starttls", "implicit"} {
		box, err := standin.NewTLSMailbox(trusted, mode == "implicit")
		if err != nil {
			t.Fatal(err)
		}
		for server, named := range map[string]bool{box.Address: true, strings.Replace(box.Address, "127.0.0.1", "localhost", 1): false} {
			settings := fmt.Sprintf(`{"server": %q, "from": "a@corp.example", "username": "u", "tls": %q}`, server, mode)
			if err := send(t, "email", settings, fmt.Sprintf(`{"password": %q}`, box.Password)); (err == nil) != named {
				t.Errorf("%s to %s: %v", mode, server, err)
			}
		}
		box.Close()
	}
}
