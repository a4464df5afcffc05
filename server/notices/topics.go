package notices

import (
	"maps"
	"slices"
	"time"
)

// Topic is a kind of notice that a channel may take.
type Topic string

// The topics.
const (
	Held          Topic = "HELD"
	Halfway       Topic = "HALFWAY"
	Decided       Topic = "DECIDED"
	Attention     Topic = "ATTENTION"
	Limit         Topic = "LIMIT"
	UnknownTarget Topic = "UNKNOWN_TARGET"
	Stop          Topic = "STOP"
	Surge         Topic = "SURGE"
	Policy        Topic = "POLICY"
	Role          Topic = "ROLE"
	Source        Topic = "SOURCE"
	Token         Topic = "TOKEN"
)

// test is the topic of what the test button sends. No channel can decline it.
const test Topic = "TEST"

// manner is how a topic is told.
type manner struct {
	burst  int           // how many of a kind go out singly
	window time.Duration // how long the rest gather for a digest
	digest string        // its title, before the count
	urgent bool          // worth waking someone for
}

var topics = map[Topic]manner{
	Held:          {5, time.Minute, "More requests were held for approval", true},
	Halfway:       {3, time.Minute, "More held requests are halfway to their deadline", true},
	Decided:       {5, time.Minute, "More held requests were decided or ended", false},
	Attention:     {3, time.Minute, "More executions need attention", true},
	Limit:         {1, 10 * time.Minute, "More requests were denied by a full limit", true},
	UnknownTarget: {1, 10 * time.Minute, "More requests named an unknown target", false},
	Stop:          {10, time.Minute, "More stops were set or lifted", true},
	Surge:         {10, time.Minute, "More surges were proposed, confirmed or ended", true},
	Policy:        {5, time.Minute, "More bundles were activated", false},
	Role:          {5, time.Minute, "More people's roles changed", false},
	Source:        {3, 10 * time.Minute, "More sources fell behind", false},
	Token:         {3, 10 * time.Minute, "More tokens are about to expire", false},
}

// Urgent reports whether a topic is worth waking someone for.
func (t Topic) Urgent() bool { return topics[t].urgent }

// defaultTopics is every topic, or for a pager the urgent ones.
func (k Kind) defaultTopics() []Topic {
	return slices.DeleteFunc(slices.Collect(maps.Keys(topics)), func(t Topic) bool { return k.Pages && !t.Urgent() })
}
