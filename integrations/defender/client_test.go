package defender_test

import (
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"interlock/harness/standin"
	"interlock/integrations/defender"
	"interlock/integrations/vendorapi"
)

// direct calls a handler with no network between, so that a test can run on a simulated clock.
type direct struct{ http.Handler }

func (d direct) RoundTrip(r *http.Request) (*http.Response, error) {
	w := httptest.NewRecorder()
	d.ServeHTTP(w, r)
	return w.Result(), nil
}

func connect(t *testing.T, through http.Handler, app standin.App) *defender.Client {
	t.Helper()
	settings := vendorapi.MicrosoftSettings{TenantID: app.TenantID, ClientID: app.ClientID, APIURL: "http://127.0.0.1", LoginURL: "http://127.0.0.1"}
	client, err := defender.NewClient(settings, vendorapi.ClientSecret{ClientSecret: app.Secret}, direct{through})
	if err != nil {
		t.Fatal(err)
	}
	return client
}

func setup(t *testing.T, machines int) (*standin.Microsoft, *defender.Client) {
	t.Helper()
	m := standin.NewMicrosoft()
	for i := range machines {
		m.Defender.Put(standin.Subject{ID: standin.MachineID(fmt.Sprint(i)), RiskScore: "None"})
	}
	return m, connect(t, m, m.Entra.Register(standin.MachineReadAll))
}

func count(t *testing.T, client *defender.Client) (n int, err error) {
	for page, err := range client.Machines(t.Context()) {
		if n += len(page.Machines); err != nil {
			return n, err
		}
	}
	return n, nil
}

func TestEveryMachineIsListedWhereverThePagesEnd(t *testing.T) {
	t.Parallel()
	for size, calls := range map[int]int{0: 1, 3: 1, 10_000: 2, 10_001: 2} {
		m, client := setup(t, size)
		if n, err := count(t, client); n != size || err != nil || m.Defender.Calls() != calls || m.Entra.Calls() != 1 {
			t.Errorf("listed %d of %d in %d calls with %d tokens: %v", n, size, m.Defender.Calls(), m.Entra.Calls(), err)
		}
	}
}

func TestAClientInAHurryStaysWithinTheQuotaAndRenewsItsToken(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		m, client := setup(t, 1)
		for range 2000 {
			if _, err := count(t, client); err != nil {
				t.Fatal(err)
			}
		}
		if m.Defender.Calls() != 2000 || m.Entra.Calls() != 2 {
			t.Errorf("2000 reads took %d calls and %d tokens", m.Defender.Calls(), m.Entra.Calls())
		}
	})
}

func TestNoCallIsMadeBeforeRetryAfter(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		m, client := setup(t, 1)
		m.Defender.Spend(100)
		if n, err := count(t, client); n != 1 || m.Defender.Calls() != 2 {
			t.Fatalf("a full minute's quota: %d machines in %d calls: %v", n, m.Defender.Calls(), err)
		}
		m.Defender.Spend(1500)
		for range 3 {
			_, err := count(t, client)
			if e, ok := errors.AsType[*vendorapi.Error](err); !ok || e.RetryAfter < time.Minute || m.Defender.Calls() != 3 {
				t.Fatalf("a full hour's quota: %d calls: %v", m.Defender.Calls(), err)
			}
		}
		time.Sleep(time.Hour)
		if n, err := count(t, client); n != 1 {
			t.Fatal(err)
		}
	})
}

func TestABriefFaultOrAWithdrawnTokenIsOutlasted(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		m, client := setup(t, 1)
		for _, fault := range []func(){func() { m.Entra.Fail(503, 2) }, func() { m.Defender.Fail(500, 2) }, m.Entra.RevokeTokens} {
			fault()
			if n, err := count(t, client); n != 1 {
				t.Error(err)
			}
		}
	})
}

func TestARefusalSaysWhatToMendAndShowsNoSecret(t *testing.T) {
	t.Parallel()
	m, _ := setup(t, 1)
	mistyped := m.Entra.Register(standin.MachineReadAll)
	mistyped.Secret += "x"
	for want, app := range map[string]standin.App{"invalid_client": mistyped, "needs Machine.Read.All": m.Entra.Register("Machine.Isolate")} {
		if _, err := count(t, connect(t, m, app)); err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), app.Secret) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	if _, err := defender.New(vendorapi.MicrosoftSettings{TenantID: "t", ClientID: "c", LoginURL: "http://login.example"}, vendorapi.ClientSecret{ClientSecret: "s"}); err == nil {
		t.Error("a secret would be sent in the clear")
	}
}

func TestNeitherARedirectNorAPagingLinkLeadsToAnotherHost(t *testing.T) {
	t.Parallel()
	const elsewhere = "http://localhost/elsewhere"
	redirect := http.RedirectHandler(elsewhere, http.StatusTemporaryRedirect).ServeHTTP
	link := func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprintf(w, `{"value":[{"id":"a"}],"@odata.nextLink":%q}`, elsewhere)
	}
	for _, c := range []struct {
		suffix   string
		answer   http.HandlerFunc
		machines int
	}{{"/token", redirect, 0}, {"/machines", redirect, 0}, {"/machines", link, 1}} {
		m, _ := setup(t, 5)
		client := connect(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			switch {
			case r.URL.Host != "127.0.0.1":
				t.Errorf("%s was called", r.URL)
			case strings.HasSuffix(r.URL.Path, c.suffix):
				c.answer(w, r)
			default:
				m.ServeHTTP(w, r)
			}
		}), m.Entra.Register(standin.MachineReadAll))
		if n, err := count(t, client); n != c.machines || (err == nil) != (n > 0) {
			t.Errorf("%s: %d machines, %v", c.suffix, n, err)
		}
	}
}
