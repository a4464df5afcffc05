package standin_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"regexp"
	"strings"
	"testing"

	"interlock/harness/standin"
)

func list(m *standin.Microsoft, audience, query string) *httptest.ResponseRecorder {
	app := m.Entra.Register(standin.MachineReadAll)
	form := url.Values{"grant_type": {"client_credentials"}, "client_id": {app.ClientID}, "client_secret": {app.Secret}, "scope": {audience + "/.default"}}
	signIn, issued := httptest.NewRequest(http.MethodPost, "/"+app.TenantID+"/oauth2/v2.0/token", strings.NewReader(form.Encode())), httptest.NewRecorder()
	signIn.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	m.ServeHTTP(issued, signIn)
	request, answer := httptest.NewRequest(http.MethodGet, "/api/machines?"+query, nil), httptest.NewRecorder()
	request.Header.Set("Authorization", "Bearer "+regexp.MustCompile(`"access_token":"(.*?)"`).FindStringSubmatch(issued.Body.String())[1])
	m.ServeHTTP(answer, request)
	return answer
}

func TestTheMachinesAPIHasDefendersQuirks(t *testing.T) {
	t.Parallel()
	const audience = "https://api.securitycenter.microsoft.com"
	m := standin.NewMicrosoft()
	want := func(audience, query string, status int, pattern string, matches bool) {
		t.Helper()
		if got := list(m, audience, query); got.Code != status || regexp.MustCompile(pattern).Match(got.Body.Bytes()) != matches {
			t.Errorf("%q: %d %.200s; want %d, and %s to be %v", query, got.Code, got.Body, status, pattern, matches)
		}
	}
	want(audience, "", 404, "ResourceNotFound", true)
	for i := range 10_001 {
		m.Defender.Put(standin.Subject{ID: standin.MachineID(fmt.Sprint(i))})
	}
	want("https://api.security.microsoft.com", "", 403, "Forbidden", true)
	want(audience, "", 200, "@odata.nextLink", true)
	want(audience, "$top=1", 200, "nextLink", false)
	want(audience, "$top=1", 200, `"lastSeen":"[^"]+\.\d{7}Z".*"riskScore":null`, true)
	want(audience, "$top=10001", 400, "ODataError", true)
	m.Defender.Spend(95)
	want(audience, "$top=1", 429, "TooManyRequests", true)
}
