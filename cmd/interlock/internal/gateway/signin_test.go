package gateway_test

import (
	"net/http"
	"net/http/cookiejar"
	"strings"
	"testing"
	"time"

	"github.com/pquerna/otp/totp"

	"interlock/cmd/interlock/internal/gateway"
	"interlock/db/dbtest"
	"interlock/harness/standin/idp"
	"interlock/server/identity"
	"interlock/server/keyring"
	"interlock/server/signin"
)

// visitor is a browser in which nobody has signed in.
func (s *site) visitor() person {
	return person{site: s, client: &http.Client{Transport: transport, Jar: must(cookiejar.New(nil))}}
}

func (p person) post(path string, body object) answer {
	return p.call(p.client, "POST", p.one+path, body)
}

func (p person) whoAmI() string {
	return p.post("/graphql", object{"query": "{ viewer { email } }"}).text("data.viewer.email")
}

func secretOf(link string) string { return link[strings.LastIndex(link, "#")+1:] }

func TestTheSetupLinkWorksOnceAndOnlyOnAnEmptyGateway(t *testing.T) {
	s := newSite(t)
	options := gateway.StoreOptions{DatabaseURL: dbtest.URL(t), MasterKey: keyring.Generate()}
	first := object{"secret": secretOf(signin.SetupLink(must(keyring.Parse(options.MasterKey)), "")), "email": "first@test.example", "password": password}
	s.one, _ = s.replica(options, 0)
	v := s.visitor()

	v.call(v.client, "GET", s.one+"/auth/options", nil).is(200, "needsSetup", "true")
	v.post("/auth/setup", but(first, object{"tenant": "acme", "secret": secretOf(signin.SetupLink(s.store.Ring, ""))})).is(403)
	v.post("/auth/setup", but(first, object{"tenant": "acme", "password": "short"})).is(400, "field", "password")
	racers := atOnce(4, func(i int) answer {
		return v.post("/auth/setup", but(first, object{"tenant": "acme" + strings.Repeat("x", i)}))
	})
	if tally(racers, "code")["INVALID_STATE"] != 3 {
		t.Fatal(tally(racers, "code"))
	}
	v.post("/auth/login", object{"email": "first@test.example", "password": password}).is(204)
	v.query("{ viewer { roles } }", nil).is(200, "data.viewer.roles", "[ADMIN]")
}

func TestAPasswordLinkWorksOnceUntilItExpiresOrIsReplaced(t *testing.T) {
	s := newSite(t)
	admin, reviewer, v := s.signIn("admin", identity.Admin), s.signIn("reviewer", identity.Approver), s.visitor()
	const create = `mutation($id: ID!) { link: createPasswordLink(id: $id) { url } }`
	link := func() string {
		return secretOf(admin.query(create, object{"id": reviewer.email}).text("data.link.url"))
	}
	admin.post("/graphql", object{"query": create, "variables": object{"id": admin.email}}).is(200, refused, "FORBIDDEN")

	replaced, expired := link(), link()
	must(s.store.DB.Exec(t.Context(), "UPDATE people SET link_expires_at = now()"))
	for _, dead := range []string{replaced, expired, ""} {
		v.post("/auth/link", object{"secret": dead, "password": "a password of their own"}).is(404)
	}
	live := link()
	v.post("/auth/link", object{"secret": live}).is(200, "email", reviewer.email)
	v.post("/auth/link", object{"secret": live, "password": "short"}).is(400, "field", "password")
	v.post("/auth/link", object{"secret": live, "password": "a password of their own"}).is(200)
	v.post("/auth/link", object{"secret": live, "password": "someone else's password"}).is(404)

	v.post("/auth/login", object{"email": reviewer.email, "password": "a password of their own"}).is(204)
	if reviewer.whoAmI() != "<nil>" {
		t.Fatal("their earlier sign-in survived")
	}
}

func TestASecondFactorIsNeededTakesEachCodeOnceAndIsThrottled(t *testing.T) {
	s := newSite(t)
	admin, reviewer := s.signIn("admin", identity.Admin), s.signIn("reviewer", identity.Approver)
	login := func(code string) answer {
		return s.visitor().post("/auth/login", object{"email": reviewer.email, "password": password, "code": code})
	}
	secret := reviewer.query(`mutation($password: String!) { beginTotp(password: $password) { secret } }`, object{"password": password}).text("data.beginTotp.secret")
	login("").is(204)
	now, next := must(totp.GenerateCode(secret, time.Now())), must(totp.GenerateCode(secret, time.Now().Add(30*time.Second)))
	reviewer.query(`mutation($code: String!) { confirmTotp(code: $code) }`, object{"code": now}).is(200, "data.confirmTotp", "true")

	login("").is(401, "code", "CODE_REQUIRED")
	s.visitor().post("/auth/login", object{"email": reviewer.email, "password": "not their password", "code": next}).is(401, "code", "INVALID_CREDENTIALS")
	login(now).is(400, "field", "code")
	if both := atOnce(2, func(int) answer { return login(next) }); both[0].status+both[1].status != 204+400 {
		t.Fatal(both[0].raw, both[1].raw)
	}
	s.eventually("guessing is throttled", func() bool { return login("12345").status == 429 })
	if stored := s.scalar("SELECT string_agg(encode(totp_secret, 'escape'), '') FROM people"); strings.Contains(stored, secret) {
		t.Fatal("the secret is stored in the clear")
	}

	admin.query(`mutation($id: ID!) { removeTotp(id: $id) { hasTotp } }`, object{"id": reviewer.email}).is(200, "data.removeTotp.hasTotp", "false")
	login("").is(204)
}

func TestSingleSignOnAdmitsOnlyAKnownPersonWhomTheProviderVouchesFor(t *testing.T) {
	s := newSite(t)
	provider := must(idp.Start())
	defer provider.Close()
	admin, reviewer, elsewhere := s.signIn("admin", identity.Admin), s.signIn("reviewer", identity.Approver), s.neighbour().signIn("reviewer", identity.Approver)
	const set = `mutation($input: SingleSignOnInput) { setSingleSignOn(input: $input) { issuer } }`
	input := object{"issuer": provider.URL, "clientId": idp.ClientID, "clientSecret": idp.ClientSecret}
	admin.post("/graphql", object{"query": set, "variables": object{"input": but(input, object{"issuer": provider.URL + "/"})}}).is(200, "errors.0.extensions.field", "issuer")
	admin.query(set, object{"input": input})

	attempt := func(page string, claims object) (v person, endsAt string) {
		provider.SignsIn(claims)
		v = s.visitor()
		response, err := v.client.Get(v.post("/auth/sso", object{"page": page}).is(200).text("url"))
		if err != nil || response.Body.Close() != nil {
			t.Fatal(err)
		}
		return v, strings.TrimPrefix(response.Request.URL.String(), s.one)
	}
	good := object{"sub": "u1", "email": strings.ToUpper(reviewer.email)}
	for want, all := range map[string][]object{
		"/#sso-failed":   {{"nonce": "another"}, {"aud": "another client"}, {"exp": 1}, {"iss": "https://other.example"}},
		"/#sso-stranger": {{"email_verified": false}, {"email": "nobody@test.example"}, {"email": elsewhere.email}},
	} {
		for _, flaw := range all {
			if v, endsAt := attempt("/", but(good, flaw)); endsAt != want || v.whoAmI() != "<nil>" {
				t.Errorf("with %v it ended at %s, as %s", flaw, endsAt, v.whoAmI())
			}
		}
	}

	through, endsAt := attempt("/approvals?state=all", good)
	if endsAt != "/approvals?state=all" || through.whoAmI() != reviewer.email {
		t.Fatalf("it ended at %s, as %s", endsAt, through.whoAmI())
	}
	through.decide(s.isolate(s.one, "a", "srv1", "T"), true).is(200, decided, "EXECUTED")
	if v, endsAt := attempt("//localhost/", but(good, object{"sub": "u2"})); endsAt != "/localhost/#sso-stranger" || v.whoAmI() != "<nil>" {
		t.Fatalf("another subject with the same address ended at %s, as %s", endsAt, v.whoAmI())
	}

	// A callback that this browser did not begin is refused.
	provider.SignsIn(good)
	victim := s.visitor()
	if victim.call(victim.client, "GET", s.visitor().post("/auth/sso", object{}).text("url"), nil); victim.whoAmI() != "<nil>" {
		t.Fatal("one browser's attempt signed another in")
	}
	if admin.query(set, nil); through.whoAmI() != "<nil>" {
		t.Fatal("a sign-in outlived its provider")
	}
}
