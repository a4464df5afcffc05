package graph_test

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"

	"interlock/graph/graphtest"
	"interlock/server/signin"
)

func TestSigningInReplacesTheSessionAndSigningOutEndsIt(t *testing.T) {
	s, home, _ := setup(t)
	browser := s.Stranger()
	withCookieOf := func(a graphtest.Answer) *graphtest.Caller {
		c := s.Stranger()
		c.Header.Set("Cookie", strings.Split(a.Header.Get("Set-Cookie"), ";")[0])
		return c
	}
	first := browser.Login(" Analyst@Home.example ", graphtest.Password)
	has(t, withCookieOf(first).Must(whoAmI), "viewer.email", home.Email("analyst"))
	second := browser.Login(home.Email("admin"), graphtest.Password)
	refused(t, withCookieOf(first).Query(whoAmI), "INVALID_CREDENTIALS", "")
	has(t, withCookieOf(second).Must(whoAmI), "viewer.email", home.Email("admin"))
	browser.Post("/auth/logout", "")
	refused(t, withCookieOf(second).Query(whoAmI), "INVALID_CREDENTIALS", "")
}

func TestTheCookieIsHiddenFromScriptsAndKeptToHTTPS(t *testing.T) {
	s, home, _ := setup(t)
	sessions, err := signin.New(s.DB, s.Accounts.Ring, "https://interlock.example")
	if err != nil {
		t.Fatal(err)
	}
	mux, w := http.NewServeMux(), httptest.NewRecorder()
	sessions.Routes(mux)
	body := `{"email":"` + home.Email("admin") + `","password":"` + graphtest.Password + `"}`
	mux.ServeHTTP(w, httptest.NewRequestWithContext(t.Context(), http.MethodPost, "/auth/login", strings.NewReader(body)))
	for _, want := range []string{"__Host-", "HttpOnly", "Secure", "SameSite=Lax"} {
		if cookie := w.Header().Get("Set-Cookie"); !strings.Contains(cookie, want) {
			t.Errorf("no %s in %q", want, cookie)
		}
	}
}

func TestAnotherSiteCannotUseTheCookie(t *testing.T) {
	_, home, admin := setup(t)
	admin.Header.Set("Sec-Fetch-Site", "cross-site")
	admin.Header.Set("Origin", "https://elsewhere.example")
	before := home.LogLength()
	for _, a := range []graphtest.Answer{
		admin.Query(`mutation { stop(scope: TENANT) { scope } }`),
		admin.Post("/auth/logout", ""),
		admin.Login(home.Email("admin"), graphtest.Password),
	} {
		if a.Status != http.StatusForbidden {
			t.Errorf("got %d %s", a.Status, a.Body)
		}
	}
	if home.LogLength() != before {
		t.Error("something was recorded")
	}
}

func TestWrongPasswordsAreThrottledAlikeForKnownAndUnknownAddresses(t *testing.T) {
	s, home, _ := setup(t)
	for _, email := range []string{home.Email("reviewer"), home.Email("nobody")} {
		answers := make([]graphtest.Answer, 14)
		var tries sync.WaitGroup
		for i := range answers {
			tries.Go(func() { answers[i] = s.Stranger().Login(email, "not the password") })
		}
		tries.Wait()
		statuses := map[int]int{}
		for _, a := range answers {
			statuses[a.Status]++
		}
		if statuses[http.StatusUnauthorized] != 10 || statuses[http.StatusTooManyRequests] != 4 {
			t.Errorf("%s: %v", email, statuses)
		}
		if a := s.Stranger().Login(email, graphtest.Password); a.Status != http.StatusTooManyRequests || a.Header.Get("Retry-After") == "" {
			t.Errorf("%s while throttled: %d %v", email, a.Status, a.Header)
		}
	}
	s.SignIn(home.Email("analyst"))
	if _, err := s.DB.Exec(t.Context(), `UPDATE password_attempts SET resets_at = now()`); err != nil {
		t.Fatal(err)
	}
	s.SignIn(home.Email("reviewer"))
}

func TestSignInsEndAtOnce(t *testing.T) {
	s, home, admin := setup(t)
	email := home.Email("analyst")
	for _, step := range []struct {
		byAdmin  bool
		mutation string
	}{
		{false, `signOutEverywhere`},
		{false, `changePassword(current: "` + graphtest.Password + `", new: "` + graphtest.Password + `")`},
		{true, `resetPassword(id: "` + email + `", password: "` + graphtest.Password + `") { id }`},
		{true, `removePerson(id: "` + email + `") { id }`},
	} {
		phone, actor := s.SignIn(email), s.SignIn(email)
		if step.byAdmin {
			actor = admin
		}
		phone.Must(whoAmI)
		actor.Must("mutation { %s }", step.mutation)
		refused(t, phone.Query(whoAmI), "INVALID_CREDENTIALS", "")
	}
	if a := s.Stranger().Login(email, graphtest.Password); a.Status != http.StatusUnauthorized {
		t.Errorf("a removed person's sign-in: %d", a.Status)
	}
}

func TestChangingOnesOwnPasswordNeedsTheCurrentOne(t *testing.T) {
	s, home, admin := setup(t)
	refused(t, admin.Query(`mutation { changePassword(current: "a guess", new: "a brand new password") }`), "INVALID_REQUEST", "current")
	refused(t, admin.Query(`mutation { resetPassword(id: %q, password: "a brand new password") { id } }`, home.Email("admin")), "FORBIDDEN", "")
	admin.Must(`mutation { changePassword(current: %q, new: "a brand new password") }`, graphtest.Password)
	for password, want := range map[string]int{graphtest.Password: http.StatusUnauthorized, "a brand new password": http.StatusNoContent} {
		if a := s.Stranger().Login(home.Email("admin"), password); a.Status != want {
			t.Errorf("%q: %d", password, a.Status)
		}
	}
}
