// Package surges owns the life of a surge: one person proposes a higher maximum
// for a limit, another confirms it, and it lapses. The kernel applies it.
package surges

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"interlock/db"
	"interlock/server/audit"
	"interlock/server/bundles"
	"interlock/server/fault"
	"interlock/server/identity"
	"interlock/server/kernel"
	"interlock/server/names"
	"interlock/server/policy"
	"interlock/server/sequencer"
	"interlock/server/wire"
)

// Proposed is the kind of a proposal's event. Its data is a kernel.Surge, as is that of the later kinds, which package audit names.
const Proposed audit.Kind = "surge.proposed"

const (
	// proposalLife keeps a forgotten proposal from being confirmed on another night.
	proposalLife = time.Hour
	maxReason    = 500
)

// State is where a surge is in its life.
type State string

// The states.
const (
	Waiting State = "PROPOSED"
	Active  State = "ACTIVE"
	Lapsed  State = "LAPSED"
	Ended   State = "ENDED"
)

// StateOf returns a surge's state at a time.
func StateOf(s *db.Surge, now time.Time) State {
	switch {
	case s.EndedBy != "":
		return Ended
	case s.EndedAt != nil || !now.Before(s.LapsesAt):
		return Lapsed
	case s.ConfirmedAt != nil:
		return Active
	default:
		return Waiting
	}
}

// Proposal is a surge to ask for.
type Proposal struct {
	Limit   string
	Space   string // whose bundle declares the limit; empty means the default one
	Max     int
	Seconds int // from its confirmation
	Reason  string
}

// Propose records a surge, which changes nothing until another person confirms it.
func Propose(ctx context.Context, d sequencer.Database, by identity.Principal, in Proposal) (surge db.Surge, err error) {
	space, limit, err := activeLimit(ctx, db.New(d), by.TenantID, in.Space, in.Limit)
	if err != nil {
		return surge, err
	}
	switch in.Reason = strings.TrimSpace(in.Reason); {
	case in.Max <= limit.Max || in.Max > policy.HighestMax:
		return surge, fault.Invalid("max", "must be above the limit's own %d, and at most %d", limit.Max, policy.HighestMax)
	case in.Seconds < 1 || in.Seconds > int(kernel.MaxSurge.Seconds()):
		return surge, fault.Invalid("seconds", "a surge lasts from a second to 24 hours")
	case in.Reason == "":
		return surge, fault.Invalid("reason", "is required: the person who confirms will read it")
	}
	if err := wire.Line("reason", in.Reason, maxReason); err != nil {
		return surge, err
	}
	err = sequencer.Change(ctx, d, by.TenantID, func(q *db.Queries, now time.Time) (audit.Entry, error) {
		surge, err = q.SurgeCreate(ctx, db.SurgeCreateParams{
			ID: names.NewID(), TenantID: by.TenantID, SpaceID: space, LimitID: limit.ID, LimitHash: limit.Hash,
			UsualMax: int32(limit.Max), Max: int32(in.Max), Seconds: int32(in.Seconds), Reason: in.Reason,
			ProposerID: by.ID, Proposer: by.Name, ProposedAt: now, LapsesAt: now.Add(proposalLife),
		})
		return by.Did(Proposed, sequencer.DecodeSurge(&surge)), err
	})
	return surge, err
}

func activeLimit(ctx context.Context, q *db.Queries, tenant uuid.UUID, space, id string) (uuid.UUID, *policy.Limit, error) {
	stored, err := bundles.Active(ctx, q, tenant, space)
	if err != nil {
		return uuid.Nil, nil, err
	}
	files, err := bundles.Files(ctx, q, tenant, stored.ID)
	if err != nil {
		return uuid.Nil, nil, err
	}
	bundle, err := policy.Compile(files)
	if err != nil {
		return uuid.Nil, nil, fmt.Errorf("compile the active bundle: %w", err)
	}
	i := slices.IndexFunc(bundle.Limits, func(l *policy.Limit) bool { return l.ID == id })
	if i < 0 {
		return uuid.Nil, nil, names.Missing("limit", id)
	}
	return stored.SpaceID, bundle.Limits[i], nil
}

// Confirm puts a proposed surge in force on every replica.
func Confirm(ctx context.Context, d sequencer.Database, by identity.Principal, ref string) (surge db.Surge, err error) {
	if !by.Cookie {
		return surge, fault.New(fault.Forbidden, "only a signed-in approver can confirm a surge; a token never can")
	}
	err = sequencer.Change(ctx, d, by.TenantID, func(q *db.Queries, now time.Time) (audit.Entry, error) {
		if surge, err = names.Find(ctx, "surge", q.SurgeFind, by.TenantID, ref); err != nil {
			return audit.Entry{}, err
		}
		if err := cmp.Or(mustApprove(ctx, q, by, &surge), stillStands(ctx, q, &surge, now)); err != nil {
			return audit.Entry{}, err
		}
		if by.ID == surge.ProposerID {
			return audit.Entry{}, fault.New(fault.Forbidden, "you proposed this surge, so another person must confirm it")
		}
		surge, err = q.SurgeConfirm(ctx, db.SurgeConfirmParams{
			ID: surge.ID, ConfirmerID: &by.ID, Confirmer: by.Name, ConfirmedAt: &now, LapsesAt: now.Add(time.Duration(surge.Seconds) * time.Second),
		})
		return by.Did(audit.SurgeConfirmed, sequencer.DecodeSurge(&surge)), err
	})
	return surge, err
}

func mustApprove(ctx context.Context, q *db.Queries, by identity.Principal, s *db.Surge) error {
	p, err := names.Person(ctx, q, by.TenantID, by.ID.String())
	if err == nil && (!slices.Contains(p.Roles, string(identity.Approver)) || !sequencer.Covers(p.ApproverSpaces, s.SpaceID)) {
		return fault.New(fault.Forbidden, "you are not an approver for the space that declares %s", s.LimitID)
	}
	return err
}

// stillStands refuses a proposal whose time, proposer or limit has gone.
func stillStands(ctx context.Context, q *db.Queries, s *db.Surge, now time.Time) error {
	if state := StateOf(s, now); state != Waiting {
		return fault.New(fault.InvalidState, "this surge is %s, and no longer waits to be confirmed", strings.ToLower(string(state)))
	}
	proposer, proposerErr := names.Person(ctx, q, s.TenantID, s.ProposerID.String())
	_, limit, limitErr := activeLimit(ctx, q, s.TenantID, s.SpaceID.String(), s.LimitID)
	switch {
	case fault.Is(proposerErr, fault.NotFound), proposerErr == nil && !slices.Contains(proposer.Roles, string(identity.Admin)):
		return fault.New(fault.InvalidState, "%s is no longer an administrator; another must propose the surge again", s.Proposer)
	case fault.Is(limitErr, fault.NotFound), limitErr == nil && limit.Hash != s.LimitHash:
		return fault.New(fault.InvalidState, "the limit %s has changed since this was proposed; propose it again", s.LimitID)
	}
	return cmp.Or(proposerErr, limitErr)
}

// End declines a proposal, or ends a surge early. Either is safe, so one person is enough.
func End(ctx context.Context, d sequencer.Database, by identity.Principal, ref string) (surge db.Surge, err error) {
	err = sequencer.Change(ctx, d, by.TenantID, func(q *db.Queries, now time.Time) (audit.Entry, error) {
		if surge, err = names.Find(ctx, "surge", q.SurgeFind, by.TenantID, ref); err == nil && !by.Has(identity.Admin) {
			err = mustApprove(ctx, q, by, &surge)
		}
		if state := StateOf(&surge, now); err != nil || state == Ended || state == Lapsed {
			return audit.Entry{}, err
		}
		surge, err = q.SurgeEndIfOpen(ctx, now, by.Name, surge.ID)
		return by.Did(audit.SurgeEnded, sequencer.DecodeSurge(&surge)), err
	})
	return surge, err
}

// RecordLapses logs the end of each surge whose time is up. The kernel does not wait for it.
func RecordLapses(ctx context.Context, d sequencer.Database) error {
	lapsed, err := db.New(d).SurgeListLapsed(ctx)
	for _, s := range lapsed {
		err = errors.Join(err, sequencer.Change(ctx, d, s.TenantID, func(q *db.Queries, now time.Time) (audit.Entry, error) {
			surge, err := q.SurgeEndIfOpen(ctx, now, "", s.ID)
			if errors.Is(err, pgx.ErrNoRows) {
				return audit.Entry{}, nil // Another replica came first.
			}
			return identity.System(s.TenantID).Did(audit.SurgeEnded, sequencer.DecodeSurge(&surge)), err
		}))
	}
	return err
}
