package notices

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/google/uuid"

	"interlock/db"
	"interlock/server/names"
)

const maxExamples = 5

// storm is the notices of one kind that a channel has had in one window. The
// first few go out singly, and the rest as a digest at its end. Another window
// then opens, in which none goes singly. A window with nothing kept ends the storm.
type storm struct {
	Sent     int       `json:"sent"`
	Kept     int       `json:"kept"`
	DigestID uuid.UUID `json:"digest_id"`
	Topic    Topic     `json:"topic"`
	Link     string    `json:"link"`
	Audience audience  `json:"audience"`
	Examples []string  `json:"examples"` // titles

	endsAt  time.Time
	changed bool
}

func (s *storm) keep(n *notice, count int) {
	if s.Kept += count; count > 0 && len(s.Examples) < maxExamples && !slices.Contains(s.Examples, n.Title) {
		s.Examples = append(s.Examples, n.Title)
	}
}

func (s *storm) empty() { s.Kept, s.Examples, s.DigestID, s.changed = 0, nil, names.NewID(), true }

func (s *storm) digest(now time.Time) Message {
	m := Message{
		ID: s.DigestID, Topic: s.Topic, At: now, Link: s.Link, Count: s.Kept, Digest: true,
		Title: fmt.Sprintf("%s: %d", topics[s.Topic].digest, s.Kept),
	}
	for _, title := range s.Examples {
		m.Fields = append(m.Fields, Field{"Such as", title})
	}
	return m
}

func stormKey(topic Topic, like string) string {
	return string(topic) + ":" + uuid.NewSHA1(uuid.Nil, []byte(like)).String()
}

func (o *outbox) stormOf(n *notice) *storm {
	key := stormKey(n.Topic, n.like)
	if o.storms[key] == nil {
		o.storms[key] = &storm{DigestID: names.NewID(), Topic: n.Topic, Link: n.Summary, Audience: n.Audience, endsAt: o.now.Add(topics[n.Topic].window)}
	}
	return o.storms[key]
}

// loadStorms also closes each window whose time is up.
func (o *outbox) loadStorms(ctx context.Context) error {
	rows, err := o.q.NoticeStormList(ctx, o.ID)
	o.storms = map[string]*storm{}
	for _, row := range rows {
		s := &storm{endsAt: row.EndsAt}
		if err := json.Unmarshal(row.State, s); err != nil {
			return fmt.Errorf("decode a storm: %w", err)
		}
		switch {
		case s.endsAt.After(o.now):
		case s.Kept == 0:
			if err := o.q.NoticeStormDelete(ctx, o.ID, row.Key); err != nil {
				return err
			}
			continue
		default:
			if err := o.post(ctx, s.digest(o.now), &s.Audience); err != nil {
				return err
			}
			s.endsAt = o.now.Add(topics[s.Topic].window)
			s.empty()
		}
		o.storms[row.Key] = s
	}
	return err
}

func (o *outbox) saveStorms(ctx context.Context) error {
	for key, s := range o.storms {
		if !s.changed {
			continue
		}
		state, err := json.Marshal(s)
		if err == nil {
			err = o.q.NoticeStormPut(ctx, db.NoticeStormPutParams{ChannelID: o.ID, Key: key, EndsAt: s.endsAt, State: state})
		}
		if err != nil {
			return err
		}
	}
	return nil
}
