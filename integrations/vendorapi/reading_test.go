package vendorapi_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"
	"time"

	"interlock/harness/standin"
	"interlock/server/connections"
	"interlock/server/facts"
)

// fill adds enough subjects for several pages, and returns how many there now are.
func (s *site) fill() int {
	n := map[string]int{"defender": 10_500, "crowdstrike": 5_500, "entra": 2_100, "okta": 450}[s.Connector]
	for i := range n {
		s.Put(standin.Subject{ID: fmt.Sprint(i), Name: fmt.Sprintf("s%d.corp.example", i), Admin: i%3 == 0})
	}
	return n + 2
}

func isLaterPage(r *http.Request) bool {
	q := r.URL.Query()
	return !strings.Contains(r.URL.Path, "ssign") && (q.Get("$skip") != "" && q.Get("$skip") != "0" || q.Has("offset") || q.Has("$skiptoken") || q.Has("after"))
}

func TestEveryPageIsListedWithItsAdministrators(t *testing.T) {
	forEachVendor(t, func(s *site) {
		n := s.fill()
		s.Faults.Fail(http.StatusServiceUnavailable, 1)
		listing, err := s.connector.List(s.Context())
		if err != nil || len(listing.Entries) != n {
			s.Fatalf("listed %d of %d: %v", len(listing.Entries), n, err)
		}
		others := map[string]string{"okta": "standard"}[s.Connector]
		for _, e := range listing.Entries {
			subject, _ := s.Get(e.ProviderID)
			want := map[bool]string{true: "privileged", false: others}[subject.Admin && !s.HoldsHosts()]
			if !strings.EqualFold(e.Hostname+e.Username, subject.Name) || e.PrivilegeClass != want {
				s.Fatalf("%+v was listed as %+v", subject, e)
			}
		}
	})
}

func TestAListingThatBreaksOffSaysSoAndKeepsWhatItRead(t *testing.T) {
	forEachVendor(t, func(s *site) {
		n := s.fill()
		s.intercept(func(w http.ResponseWriter, r *http.Request) bool {
			if isLaterPage(r) {
				w.WriteHeader(http.StatusNotFound)
			}
			return isLaterPage(r)
		})
		if listing, err := s.connector.List(s.Context()); err == nil || len(listing.Entries) == 0 || len(listing.Entries) >= n {
			s.Errorf("listed %d of %d: %v", len(listing.Entries), n, err)
		}
	})
}

func TestAListThatShiftsBetweenPagesIsNotWhole(t *testing.T) {
	t.Parallel()
	for change, returns := range map[string]bool{"moved to the end": true, "left": false} {
		s := start(t, "defender")
		s.fill()
		moved, _ := s.Get("a")
		s.intercept(func(_ http.ResponseWriter, r *http.Request) bool {
			if isLaterPage(r) {
				if s.Remove("a"); returns {
					s.Put(moved)
				}
			}
			return false
		})
		if _, err := s.connector.List(t.Context()); err == nil {
			t.Errorf("one machine %s, and the list was taken as whole", change)
		}
	}
}

func TestAPageWithNoListIsNotTheEndOfTheFleet(t *testing.T) {
	forEachVendor(t, func(s *site) {
		n := s.fill()
		s.intercept(func(w http.ResponseWriter, r *http.Request) bool {
			if isLaterPage(r) {
				fmt.Fprint(w, "null")
			}
			return isLaterPage(r)
		})
		if listing, err := s.connector.List(s.Context()); err == nil {
			s.Errorf("%d of %d were taken as whole, and the rest would be retired", len(listing.Entries), n)
		}
	})
}

func TestHostsKeepWhatRulesNeedAndLoseWhatIsGone(t *testing.T) {
	t.Parallel()
	for connector, server := range map[string]string{"defender": "WindowsServer2019", "crowdstrike": "Server"} {
		s, month := start(t, connector), 30*24*time.Hour
		s.Put(
			standin.Subject{ID: "server", Name: "db.corp.example", Kind: server, Group: "Databases", Tags: []string{"PCI"}},
			standin.Subject{ID: "linux", Name: "l.corp.example", Kind: "Ubuntu"},
			standin.Subject{ID: "printer", Name: "p.corp.example", Offboarded: true},
			standin.Subject{ID: "old", Name: "reimaged.corp.example", Silent: month}, standin.Subject{ID: "new", Name: "reimaged.corp.example", New: true},
			standin.Subject{ID: "twin", Name: "a.corp.example", Silent: month},
		)
		listing, err := s.connector.List(t.Context())
		var got []string
		for _, e := range listing.Entries {
			got = append(got, e.ProviderID+":"+e.Role)
		}
		kept := func(e facts.Entry) bool {
			return e.OS != "" && slices.Contains(e.Groups, "Databases") && slices.Contains(e.Tags, "PCI")
		}
		if want := "a:workstation admin:workstation server:server linux: new:workstation twin:workstation"; strings.Join(got, " ") != want || !slices.ContainsFunc(listing.Entries, kept) {
			t.Errorf("%s listed %+v: %v", connector, listing.Entries, err)
		}
	}
}

func TestWithoutTheRolesNoUserIsListed(t *testing.T) {
	t.Parallel()
	for connector, permission := range map[string]string{"entra": standin.RoleManagement, "okta": standin.RolesRead} {
		if listing, err := start(t, connector, permission).connector.List(t.Context()); len(listing.Entries) > 0 || !strings.Contains(fmt.Sprint(err), permission) {
			t.Errorf("%s listed %v: %v", connector, listing, err)
		}
	}
}

func TestAConnectionTestNamesEachMissingPermissionAndChangesNothing(t *testing.T) {
	forEachVendor(t, func(s *site) {
		all, err := s.connector.Test(s.Context())
		if err != nil || len(all) < 2 || all[0].Standing != connections.Granted {
			s.Fatal(all, err)
		}
		for i, check := range all {
			lacking := start(s.T, s.Connector, check.Permission)
			want := slices.Clone(all)
			if check.Standing == connections.Granted {
				want[i].Standing = connections.Missing
			}
			got, err := lacking.connector.Test(s.Context())
			if calls, _, _ := lacking.Counts(); check.Standing == connections.Missing || !slices.Equal(got, want) || calls > 0 {
				s.Errorf("without %s: %v, %v, after %d commands", check.Permission, got, err, calls)
			}
			if check.Standing == connections.Unchecked {
				if r := lacking.send(command(s.Restrict, "a")); !strings.Contains(r.Answer.Detail, check.Permission) {
					s.Errorf("the refusal does not name %s: %s", check.Permission, r.Answer.Detail)
				}
			}
		}
	})
}

// everything returns all that a connector says when it is put to each of its uses.
func (s *site) everything() string {
	c := command(s.Restrict, "a")
	sent := s.send(c)
	checks, testErr := s.connector.Test(s.Context())
	_, listErr := s.connector.List(s.Context())
	return fmt.Sprint(sent.Answer, sent.Cause, s.connector.Lookup(s.Context(), c).Cause, checks, testErr, listErr)
}

func TestNeitherARedirectNorALinkTakesASecretElsewhere(t *testing.T) {
	forEachVendor(t, func(s *site) {
		elsewhere := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { s.Errorf("%s was called", r.URL) }))
		defer elsewhere.Close()
		for _, signIn := range []bool{true, false} {
			s.intercept(func(w http.ResponseWriter, r *http.Request) bool {
				redirected := signIn || !strings.HasSuffix(r.URL.Path, "/token")
				if redirected {
					http.Redirect(w, r, elsewhere.URL, http.StatusTemporaryRedirect)
				}
				return redirected
			})
			s.everything()
		}
		n := s.fill()
		s.intercept(func(_ http.ResponseWriter, r *http.Request) bool {
			r.Host = strings.TrimPrefix(elsewhere.URL, "http://") // The stand-in builds its links from this.
			return false
		})
		if listing, err := s.connector.List(s.Context()); (err == nil) != s.HoldsHosts() || (len(listing.Entries) == n) != s.HoldsHosts() {
			s.Errorf("listed %d of %d: %v", len(listing.Entries), n, err)
		}
	})
}

func TestASecretThatAProxyEchoesIsNotRepeated(t *testing.T) {
	forEachVendor(t, func(s *site) {
		for _, signIn := range []bool{true, false} {
			var secrets []string
			s.intercept(func(w http.ResponseWriter, r *http.Request) bool {
				if !signIn && strings.HasSuffix(r.URL.Path, "/token") {
					return false
				}
				_, token, _ := strings.Cut(r.Header.Get("Authorization"), " ")
				secret := token + r.PostFormValue("client_secret")
				secrets = append(secrets, secret)
				w.Header().Set("Content-Type", "application/json")
				w.WriteHeader(http.StatusBadRequest)
				if token == "" {
					fmt.Fprintf(w, `{"error":"invalid_request","error_description":%q}`, secret)
				} else {
					fmt.Fprintf(w, `{"error":{"code":"x","message":%[1]q},"errors":[{"code":400,"message":%[1]q}],"errorCode":"x","errorSummary":%[1]q}`, secret)
				}
				return true
			})
			said := s.everything()
			if !strings.Contains(said, "[secret]") || slices.ContainsFunc(secrets, func(secret string) bool { return strings.Contains(said, secret[:16]) }) {
				s.Error(said)
			}
		}
	})
}
