package rest

import (
	"context"
	"net/http"
	"net/http/httptest"
	"testing"
	"testing/synctest"
	"time"

	"interlock/server/fault"
)

func TestOnlyAFloodOfCallsToSlowDownIsHeldUp(t *testing.T) {
	defer func(kept brake) { floods = kept }(floods)
	synctest.Test(t, func(t *testing.T) {
		floods = newBrake()
		refuse := func(ctx context.Context, code fault.Code, want time.Duration) {
			t.Helper()
			began, answer := time.Now(), httptest.NewRecorder()
			writeError(answer, httptest.NewRequestWithContext(ctx, http.MethodPost, "/v1/execute", nil), fault.New(code, "no"))
			if took := time.Since(began); took != want || answer.Code != statuses[code] {
				t.Fatalf("%s was answered %d after %s, want %s", code, answer.Code, took, want)
			}
		}
		gone, hangUp := context.WithCancel(t.Context())
		hangUp()
		for _, code := range []fault.Code{fault.Busy, fault.RateLimited} {
			for range promptRefusals {
				refuse(t.Context(), code, 0)
			}
			refuse(t.Context(), fault.InvalidRequest, 0)
			refuse(gone, code, 0)
			refuse(t.Context(), code, brakeFor)
		}
	})
}
