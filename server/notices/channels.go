package notices

import (
	"bytes"
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"interlock/db"
	"interlock/server/audit"
	"interlock/server/fault"
	"interlock/server/identity"
	"interlock/server/names"
	"interlock/server/sequencer"
	"interlock/server/wire"
)

// The kinds of event that this package records.
const (
	ChannelCreated audit.Kind = "channel.created"
	ChannelUpdated audit.Kind = "channel.updated"
	ChannelRemoved audit.Kind = "channel.removed"
)

const maxChannels = 50

// Change holds what to set of a channel. A nil field stays as it is, or takes
// its default, and a given one is replaced whole.
type Change struct {
	Settings, Secrets jsontext.Value
	Topics            []Topic
	Spaces            []string
	ApproverGroups    []string
	Addresses         []string
	MailApprovers     *bool
}

// Find looks up a channel by its name or id.
func Find(ctx context.Context, q *db.Queries, tenant uuid.UUID, ref string) (db.Channel, error) {
	return names.Find(ctx, "channel", q.ChannelFind, tenant, ref)
}

// Create adds a channel, which hears of what happens from now on.
func (s Service) Create(ctx context.Context, by identity.Principal, name, kindName string, in Change) (db.Channel, error) {
	kind, ok := s.Kinds[kindName]
	if !ok {
		return db.Channel{}, fault.Invalid("kind", "must be one of %s", strings.Join(slices.Sorted(maps.Keys(s.Kinds)), ", "))
	}
	if in.Topics == nil {
		in.Topics = kind.defaultTopics()
	}
	return s.change(ctx, by, ChannelCreated, in, func(q *db.Queries) (c db.Channel, err error) {
		c = db.Channel{
			ID: names.NewID(), TenantID: by.TenantID, Name: name, Kind: kindName,
			SpaceIds: []uuid.UUID{}, ApproverGroups: []string{}, Addresses: []string{}, MailApprovers: kind.Mails,
		}
		if err := cmp.Or(names.Check("name", name), s.apply(ctx, q, &c, in)); err != nil {
			return c, err
		}
		if err := q.NoticeCursorCreate(ctx, by.TenantID); err != nil {
			return c, err
		}
		if n, err := q.ChannelCount(ctx, by.TenantID); err != nil || n >= maxChannels {
			return c, cmp.Or[error](err, fault.New(fault.InvalidState, "a tenant can have at most %d channels; remove one first", maxChannels))
		}
		c, err = q.ChannelCreate(ctx, db.ChannelCreateParams{
			ID: c.ID, TenantID: c.TenantID, Name: c.Name, Kind: c.Kind, Settings: c.Settings, Secrets: c.Secrets, Topics: c.Topics,
			SpaceIds: c.SpaceIds, ApproverGroups: c.ApproverGroups, Addresses: c.Addresses, MailApprovers: c.MailApprovers,
		})
		return c, names.Taken(err, "name", "channel", name)
	})
}

// Update changes how a channel is reached, or what it takes.
func (s Service) Update(ctx context.Context, by identity.Principal, ref string, in Change) (db.Channel, error) {
	return s.change(ctx, by, ChannelUpdated, in, func(q *db.Queries) (db.Channel, error) {
		c, err := names.Find(ctx, "channel", q.ChannelFindToChange, by.TenantID, ref)
		if err == nil {
			err = s.apply(ctx, q, &c, in)
		}
		if err != nil {
			return c, err
		}
		return c, q.ChannelUpdate(ctx, db.ChannelUpdateParams{
			ID: c.ID, Settings: c.Settings, Secrets: c.Secrets, Topics: c.Topics,
			SpaceIds: c.SpaceIds, ApproverGroups: c.ApproverGroups, Addresses: c.Addresses, MailApprovers: c.MailApprovers,
		})
	})
}

// Remove deletes a channel and its deliveries.
func (s Service) Remove(ctx context.Context, by identity.Principal, ref string) (db.Channel, error) {
	return s.change(ctx, by, ChannelRemoved, Change{}, func(q *db.Queries) (db.Channel, error) {
		c, err := Find(ctx, q, by.TenantID, ref)
		if err != nil {
			return c, err
		}
		return c, q.ChannelDelete(ctx, c.ID)
	})
}

// change takes the tenant's lock last, since work may have to wait for the follower and admission must not.
func (s Service) change(ctx context.Context, by identity.Principal, kind audit.Kind, in Change, work func(*db.Queries) (db.Channel, error)) (c db.Channel, err error) {
	err = pgx.BeginFunc(ctx, s.DB, func(tx pgx.Tx) error {
		if c, err = work(db.New(tx)); err != nil {
			return err
		}
		return sequencer.Record(ctx, tx, by.TenantID, by.Did(kind, channelEvent{
			c.ID, c.Name, c.Kind, c.Settings, in.Secrets != nil, c.Topics, c.SpaceIds, c.ApproverGroups, c.Addresses, c.MailApprovers,
		}))
	})
	return c, err
}

type channelEvent struct {
	ID             uuid.UUID      `json:"id"`
	Name           string         `json:"name"`
	Kind           string         `json:"kind"`
	Settings       jsontext.Value `json:"settings"`
	SecretsGiven   bool           `json:"secrets_given"`
	Topics         []string       `json:"topics"`
	Spaces         []uuid.UUID    `json:"spaces"`
	ApproverGroups []string       `json:"approver_groups"`
	Addresses      []string       `json:"addresses"`
	MailApprovers  bool           `json:"mail_approvers"`
}

func (s Service) apply(ctx context.Context, q *db.Queries, c *db.Channel, in Change) error {
	return cmp.Or(s.connect(c, in), subscribe(c, in.Topics), narrow(ctx, q, c, in), address(c, s.Kinds[c.Kind], in))
}

// connect keeps stored secrets only with the settings that they were given for,
// so that no edit can have them sent to another address.
func (s Service) connect(c *db.Channel, in Change) error {
	stored, storedErr := wire.Object("settings", c.Settings)
	settings, settingsErr := wire.Object("settings", in.Settings)
	secrets, err := wire.Object("secrets", in.Secrets)
	if err := cmp.Or(storedErr, settingsErr, err); err != nil {
		return err
	}
	if in.Settings == nil {
		settings = stored
	}
	if in.Secrets == nil && c.Secrets != nil {
		if secrets, err = s.Ring.Open(c.Secrets, c.ID[:]); err != nil {
			return err
		}
		if string(secrets) != wire.EmptyObject && !bytes.Equal(settings, stored) {
			return fault.Invalid("secrets", "must be given again when a setting changes")
		}
	}
	c.Settings, c.Secrets = settings, s.Ring.Seal(secrets, c.ID[:])
	_, err = s.Kinds[c.Kind].Open(settings, secrets)
	return err
}

func subscribe(c *db.Channel, wanted []Topic) error {
	if wanted == nil {
		return nil
	}
	c.Topics = []string{}
	for _, topic := range slices.Compact(slices.Sorted(slices.Values(wanted))) {
		if _, ok := topics[topic]; !ok {
			return fault.Invalid("topics", "there is no topic %.40q", topic)
		}
		c.Topics = append(c.Topics, string(topic))
	}
	return nil
}

func narrow(ctx context.Context, q *db.Queries, c *db.Channel, in Change) (err error) {
	if len(in.Spaces) > names.MaxSet {
		return fault.Invalid("spaces", "must hold at most %d names", names.MaxSet)
	}
	if in.Spaces != nil {
		c.SpaceIds = []uuid.UUID{}
	}
	for _, ref := range in.Spaces {
		space, err := names.Space(ctx, q, c.TenantID, ref)
		if err != nil {
			return err
		}
		c.SpaceIds = append(c.SpaceIds, space.ID)
	}
	if in.ApproverGroups != nil {
		c.ApproverGroups, err = names.Set("approverGroups", in.ApproverGroups)
	}
	return err
}

func address(c *db.Channel, kind Kind, in Change) error {
	if in.MailApprovers != nil {
		c.MailApprovers = *in.MailApprovers
	}
	if len(in.Addresses) > names.MaxSet {
		return fault.Invalid("addresses", "must hold at most %d addresses", names.MaxSet)
	}
	if in.Addresses != nil {
		c.Addresses = []string{}
	}
	for _, to := range in.Addresses {
		if err := wire.MailAddress("addresses", to); err != nil {
			return err
		}
		c.Addresses = append(c.Addresses, strings.ToLower(to))
	}
	switch addressed := c.MailApprovers || len(c.Addresses) > 0; {
	case kind.Mails && !addressed:
		return fault.Invalid("addresses", "must name someone, unless approvers are mailed")
	case !kind.Mails && addressed:
		return fault.Invalid("addresses", "only an email channel has addresses, or mails approvers")
	}
	return nil
}
