package console

import (
	"regexp"
	"testing"
	"time"

	"github.com/pquerna/otp/totp"

	"interlock/harness/browser"
	"interlock/harness/rig"
)

func TestAPersonTurnsOnASecondFactorAndIsThenAskedForIt(t *testing.T) {
	t.Parallel()
	login := rig.Login{Email: "careful@demo.example", Password: "a long enough password"}
	must(t, rig.Client{URL: demo.URL, Token: demo.AdminToken}.GraphQL(t.Context(),
		`mutation($email: String!, $password: String) { createPerson(input: {email: $email, password: $password, roles: [ANALYST]}) { id } }`,
		map[string]any{"email": login.Email, "password": login.Password}, nil))

	tab := signedIn(t, demo, login, browser.Phone, "/settings?tab=account")
	must(t, tab.Press("Turn on"))
	must(t, tab.Enter("Your password", login.Password))
	must(t, tab.Press("Continue"))
	secret, err := tab.GetByText(regexp.MustCompile(`^[A-Z2-7]{32}$`)).InnerText()
	must(t, err)
	inspect(t, tab, "second-factor-phone")
	enter := func(tab *browser.Tab, at time.Time) {
		code, err := totp.GenerateCode(secret, at)
		must(t, err)
		must(t, tab.Enter("Code", code))
	}
	enter(tab, time.Now())
	must(t, tab.Press("Finish"))
	must(t, tab.Sees("It is on."))

	again := open(t, demo, browser.Phone, "/settings?tab=account")
	must(t, again.Enter("Email", login.Email))
	must(t, again.Enter("Password", login.Password))
	must(t, again.Press("Sign in"))
	enter(again, time.Now().Add(30*time.Second))
	must(t, again.Press("Sign in"))
	must(t, again.Sees("It is on."))
}
