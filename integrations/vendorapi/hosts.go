package vendorapi

import (
	"strings"
	"time"

	"interlock/server/facts"
)

// silence is how long a record must have been quiet before a namesake can replace it.
const silence = 7 * 24 * time.Hour

// Host is a device's record, and when its sensor was alive.
type Host struct {
	facts.Entry
	FirstSeen, LastSeen time.Time
}

// Current leaves out the record that a reimaged host leaves behind: one that
// fell silent, long ago, before another of the same name first appeared. Two
// that were ever alive together both stay, and their name is then ambiguous.
func Current(hosts []Host) []facts.Entry {
	newest := map[string]time.Time{}
	for i := range hosts {
		if h, name := &hosts[i], strings.ToLower(hosts[i].Hostname); name != "" && h.FirstSeen.After(newest[name]) {
			newest[name] = h.FirstSeen
		}
	}
	entries := make([]facts.Entry, 0, len(hosts))
	for i := range hosts {
		h := &hosts[i]
		replaced := !h.LastSeen.IsZero() && time.Since(h.LastSeen) > silence && h.LastSeen.Before(newest[strings.ToLower(h.Hostname)]) && h.FirstSeen.Before(h.LastSeen.Add(time.Second))
		if !replaced {
			entries = append(entries, h.Entry)
		}
	}
	return entries
}

// Time reads a vendor's timestamp. One that is absent or odd is the zero time.
func Time(text string) time.Time {
	t, _ := time.Parse(time.RFC3339, text)
	return t
}
