// Package notices owns telling people what happened: a tenant's channels, the
// follower that turns its log into deliveries, and sending those. It only reads
// what the sequencer has committed, so no decision ever waits for it. It knows
// a mail server or a chat service only as a Notifier.
package notices

import (
	"context"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5/pgxpool"

	"interlock/server/keyring"
)

// Service keeps channels, and feeds them.
type Service struct {
	DB        *pgxpool.Pool
	Ring      *keyring.Ring
	Kinds     map[string]Kind // by name
	PublicURL string          // the origin used in links
}

// Kind is what this package must know of a notifier.
type Kind struct {
	Mails bool // each message goes to one address
	Pages bool // a message opens an incident, which a later one resolves
	// Open takes two JSON objects. It reaches nothing, and its fault holds no secret.
	Open func(settings, secrets []byte) (Notifier, error)
}

// Notifier sends to one channel.
type Notifier interface {
	// Send makes one attempt. A tenant reads its error, which must hold no secret.
	Send(ctx context.Context, m *Message) error
}

// Refusal is a receiver's answer that says more than "try again".
type Refusal struct {
	Cause      string
	Final      bool // the same message will never be taken
	RetryAfter time.Duration
}

func (r *Refusal) Error() string { return r.Cause }

// Message is what a channel is sent. Each of its texts is one line of plain text.
type Message struct {
	ID     uuid.UUID         `json:"id"` // the same on every attempt
	Topic  Topic             `json:"topic"`
	At     time.Time         `json:"at"`
	Title  string            `json:"title"`
	Text   string            `json:"text,omitempty"`
	Fields []Field           `json:"fields,omitempty"`
	Link   string            `json:"link"`            // into the console
	Count  int               `json:"count"`           // how many things it tells of
	Digest bool              `json:"digest,omitzero"` // it sums up a storm
	IDs    map[string]string `json:"ids,omitempty"`   // of what it is about, for programs

	To       string    `json:"to,omitempty"`      // for a kind that mails
	Resolves uuid.UUID `json:"resolves,omitzero"` // for a kind that pages: the message whose page is over
}

// Field is one named detail of a message.
type Field struct {
	Name  string `json:"name"`
	Value string `json:"value"`
}

// notice is something to tell, before it has a channel.
type notice struct {
	Message  // with no title, it only closes
	Audience audience
	Summary  string // the console's page for many like it

	seq    int64  // of its event; zero if it has none
	like   string // notices of one topic that share this make one storm
	opens  string // a subject, whose page stays open until another notice closes it
	closes string
	raises string // a limit, whose next denial is news again
}

// audience is whom a notice concerns.
type audience struct {
	Space     uuid.UUID `json:"space,omitzero"` // zero means the whole tenant
	Request   bool      `json:"request,omitzero"`
	Groups    []string  `json:"groups,omitempty"`   // that a held request needs
	Anyone    bool      `json:"anyone,omitzero"`    // an approver in no group may answer too
	Approvers bool      `json:"approvers,omitzero"` // it waits for one
	Asker     uuid.UUID `json:"asker,omitzero"`     // who may not approve it
}
