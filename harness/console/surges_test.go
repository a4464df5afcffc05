package console

import (
	"testing"
	"time"

	"interlock/harness/browser"
	"interlock/harness/rig"
)

func TestASurgeOffersToResubmitFromAnHourBeforeItWasProposed(t *testing.T) {
	t.Parallel()
	own := rig.StartFor(t, "--no-samples")
	var made struct {
		Surge struct {
			ID         string    `json:"id"`
			ProposedAt time.Time `json:"proposedAt"`
		} `json:"surge"`
	}
	administer(t, own, `mutation { surge: proposeSurge(input: {limit: "fleet-isolation", max: 50, seconds: 86400, reason: "r"}) { id proposedAt } }`, &made)
	tab := signedIn(t, own, own.Reviewer, browser.Phone, "/surges/"+made.Surge.ID)
	must(t, tab.Press("Confirm"))
	follow(t, tab, "Resubmit what was denied")
	since, err := tab.Field("Since exactly").InputValue()
	must(t, err)
	if want := made.Surge.ProposedAt.Add(-time.Hour).Local().Format("2006-01-02T15:04"); since != want {
		t.Errorf("the preview starts at %q, want %q", since, want)
	}
}
