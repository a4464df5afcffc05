package signin_test

import (
	"net/http"
	"testing"

	"interlock/server/signin"
)

func TestOnlyATrustedProxyCanSayWhoTheClientIs(t *testing.T) {
	proxies, err := signin.ParseProxies([]string{"127.0.0.1", " 10.0.0.0/24", "::1"})
	if err != nil {
		t.Fatal(err)
	}
	for name, c := range map[string]struct {
		peer      string
		forwarded []string
		want      string
	}{
		"a stranger's header":     {"192.0.2.1:9", []string{"192.0.2.2"}, "192.0.2.1"},
		"no header":               {"127.0.0.1:9", nil, "127.0.0.1"},
		"one proxy":               {"[::1]:9", []string{"192.0.2.2"}, "192.0.2.2"},
		"two proxies, two lines":  {"127.0.0.1:9", []string{"192.0.2.2", "10.0.0.7"}, "192.0.2.2"},
		"what the client put in":  {"127.0.0.1:9", []string{"192.0.2.3, 10.0.0.7, 192.0.2.2"}, "192.0.2.2"},
		"a port":                  {"[::ffff:10.0.0.7]:9", []string{"[2001:db8::1]:443"}, "2001:db8::1"},
		"nothing beyond nonsense": {"127.0.0.1:9", []string{"192.0.2.3, unknown"}, "127.0.0.1"},
	} {
		if got := proxies.Client(&http.Request{RemoteAddr: c.peer, Header: http.Header{"X-Forwarded-For": c.forwarded}}); got != c.want {
			t.Errorf("%s: got %s, want %s", name, got, c.want)
		}
	}
}

func TestProxiesAreAddressesAndNeverEveryone(t *testing.T) {
	for _, text := range []string{"0.0.0.0/0", "::/0", "proxy.example", "10.0.0.0/33", ""} {
		if _, err := signin.ParseProxies([]string{text}); err == nil {
			t.Errorf("%q was accepted", text)
		}
	}
}
