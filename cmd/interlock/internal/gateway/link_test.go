package gateway_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/google/uuid"

	"interlock/server/facts"
	"interlock/server/fault"
	"interlock/server/policy"
)

// addTwins adds an account with a resource for each "ID=HOSTNAME".
func (s *site) addTwins(account string, twins ...string) {
	s.addAccount(account, "mock_crowdstrike", policy.Endpoint)
	for _, twin := range twins {
		id, hostname, _ := strings.Cut(twin, "=")
		s.importInto(account, facts.Entry{ProviderID: id, Hostname: hostname, Facts: policy.Facts{Role: "workstation"}})
	}
}

func (s *site) found(ref string) facts.Resource {
	return must(facts.FindResource(s.Context(), s.queries(), s.by.TenantID, ref))
}

func TestAccountsAreLinkedOnlyWhereAFullNameIsCertain(t *testing.T) {
	s := newSite(t)
	s.addTwins("one", "a=a.example", "b=b.example", "c=c.example", "d1=d.example", "d2=d.example", "e=e.example", "f=f.example", "g=g.example", "nameless")
	s.addTwins("two", "a=A.example", "old=a.example", "b=b", "c1=c.example", "c2=c.example", "d=d.example", "e=e.example", "f=f.example", "other=x.example", "nameless")
	s.addTwins("three", "a=third.example", "e1=e1.example", "e2=e2.example")
	if err := facts.SetRetired(t.Context(), s.store.DB, s.by, s.found("two/old").ID, true); err != nil {
		t.Fatal(err)
	}
	for ours, theirs := range map[string]string{"two/a": "three/a", "two/e": "three/e1", "one/e": "three/e2", "two/other": "one/f"} {
		if err := facts.Link(t.Context(), s.store.DB, s.by, []uuid.UUID{s.found(ours).ID, s.found(theirs).ID}); err != nil {
			t.Fatal(err)
		}
	}

	for _, step := range []struct {
		dryRun bool
		want   facts.Linking
		twins  []string
	}{
		{true, facts.Linking{Linked: 1, AlreadyLinked: 1, Unmatched: 2, Ambiguous: 5}, nil},
		{false, facts.Linking{Linked: 1, AlreadyLinked: 1, Unmatched: 2, Ambiguous: 5}, []string{"three/third.example", "two/a.example"}},
		{false, facts.Linking{AlreadyLinked: 2, Unmatched: 2, Ambiguous: 5}, []string{"three/third.example", "two/a.example"}},
	} {
		got := must(facts.LinkAccounts(t.Context(), s.store.DB, s.by, "two", "one", step.dryRun))
		if twins := s.found("one/a").Linked; got != step.want || !slices.Equal(twins, step.twins) {
			t.Fatalf("got %+v and %v, want %+v", got, twins, step)
		}
	}
	if got := s.scalar("SELECT count(*)::text FROM audit_events WHERE kind = $1", facts.AccountsLinked); got != "1" {
		t.Errorf("%s events", got)
	}
}

func TestNoAccountsAreLinkedWhileOneOfThePairsIsClaimed(t *testing.T) {
	s := newSite(t)
	open := s.grant("ws1")
	s.addTwins("second", "x1=ws1.test.example", "x2=ws2.test.example")
	for account, to := range map[string]string{"second": "endpoints", "endpoints": "second"} {
		for _, dryRun := range []bool{true, false} {
			_, err := facts.LinkAccounts(t.Context(), s.store.DB, s.by, account, to, dryRun)
			if !fault.Is(err, fault.InvalidState) || !strings.Contains(err.Error(), "ws1.test.example") || len(s.found("second/x2").Linked) > 0 {
				t.Fatalf("%s to %s: %v", account, to, err)
			}
		}
	}
	s.report(s.one, open, "EXECUTED", object{"journal": s.journal("contain", open)}).is(200)
	s.grant("ws3")
	if got := must(facts.LinkAccounts(t.Context(), s.store.DB, s.by, "second", "endpoints", false)); got.Linked != 2 {
		t.Fatalf("%+v", got)
	}
}
