package signin

import (
	"log/slog"
	"net/http"
	"strings"

	"github.com/go-json-experiment/json"

	"interlock/server/fault"
	"interlock/server/identity"
	"interlock/server/sso"
)

const (
	attemptKey = "sso attempt"
	pageKey    = "sso page"
)

func (s *Sessions) beginSSO(r *http.Request) (any, error) {
	given, err := read[struct {
		Tenant string `json:"tenant"`
		Page   string `json:"page"` // to come back to
	}](r)
	if err != nil {
		return nil, err
	}
	address, attempt, err := s.sso.Begin(r.Context(), strings.TrimSpace(given.Tenant))
	if err != nil {
		return nil, err
	}
	remembered, err := json.Marshal(attempt)
	s.manager.Put(r.Context(), attemptKey, remembered)
	s.manager.Put(r.Context(), pageKey, given.Page)
	return map[string]string{"url": address}, err
}

// finishSSO always leads back to our own origin. A failure is named there by
// a word, so that no link can put a stranger's text on the sign-in page.
func (s *Sessions) finishSSO(w http.ResponseWriter, r *http.Request) {
	ctx := r.Context()
	var attempt sso.Attempt
	_ = json.Unmarshal(s.manager.PopBytes(ctx, attemptKey), &attempt) // Finish refuses an empty one.
	page, _, _ := strings.Cut(s.manager.PopString(ctx, pageKey), "#")

	var session identity.Session
	person, err := s.sso.Finish(ctx, attempt, r.FormValue("state"), r.FormValue("code"))
	if err == nil {
		session, err = identity.StartSession(ctx, s.pool, person, "sso", s.Proxies.Client(r))
	}
	if err == nil {
		err = s.start(ctx, session)
	}
	switch {
	case fault.Is(err, fault.Forbidden):
		page += "#sso-stranger"
	case err != nil:
		slog.WarnContext(ctx, "single sign-on failed", "error", err)
		page += "#sso-failed"
	}
	w.Header().Set("Cache-Control", "no-store")
	http.Redirect(w, r, s.publicURL+"/"+strings.TrimLeft(page, `/\`), http.StatusSeeOther)
}
