// Package bundles owns the stored life of a bundle in a space: draft,
// validated, active. What a bundle means is for package policy to say, and
// enforcing the active one is for the sequencer.
//
// Wherever a function takes a space, it is a name or an id, and empty means the
// default space. A ref is a bundle's id, its hash, or the start of its hash.
package bundles

import (
	"context"
	"fmt"
	"regexp"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"interlock/db"
	"interlock/server/audit"
	"interlock/server/fault"
	"interlock/server/identity"
	"interlock/server/names"
	"interlock/server/policy"
	"interlock/server/sequencer"
)

// The kinds of event that this package records, besides audit.BundleActivated.
const (
	BundleCreated   audit.Kind = "bundle.created"
	BundleValidated audit.Kind = "bundle.validated"
)

// State is how far a bundle has come.
type State string

// The states. A bundle that is replaced returns to Validated, so rollback is activation.
const (
	StateDraft     State = "DRAFT"
	StateValidated State = "VALIDATED"
	StateActive    State = "ACTIVE"
)

// Bundle is a stored bundle, without its files.
type Bundle struct {
	ID          uuid.UUID
	SpaceID     uuid.UUID
	Hash        string
	State       State
	GitCommit   string // the last that an activation named
	CreatedBy   string
	CreatedAt   time.Time
	ActivatedAt *time.Time // when it last became active
}

type event struct {
	ID      uuid.UUID `json:"id"`
	SpaceID uuid.UUID `json:"space_id"`
	Hash    string    `json:"hash"`
}

// Create stores files as a draft, sound or not. If the space already has the
// same content, it returns that bundle as it stands. Files that cannot be
// stored at all are refused with policy.Problems.
func Create(ctx context.Context, d sequencer.Database, by identity.Principal, space string, files policy.Files) (Bundle, error) {
	if err := files.Check(); err != nil {
		return Bundle{}, err
	}
	in, err := names.Space(ctx, db.New(d), by.TenantID, space)
	if err != nil {
		return Bundle{}, err
	}
	content, err := json.Marshal(files.Normal())
	if err != nil {
		return Bundle{}, fmt.Errorf("encode the bundle's files: %w", err)
	}
	created := event{names.NewID(), in.ID, files.Hash()}
	err = recordIfChanged(ctx, d, by.TenantID, by.Did(BundleCreated, created), func(q *db.Queries) (int64, error) {
		return q.BundleCreateIfNew(ctx, db.BundleCreateIfNewParams{
			ID: created.ID, TenantID: by.TenantID, SpaceID: in.ID, Hash: created.Hash, Files: content, CreatedBy: by.Name,
		})
	})
	if err != nil {
		return Bundle{}, err
	}
	return byHash(ctx, db.New(d), by.TenantID, in, created.Hash)
}

// Validate compiles a bundle and checks its names against the tenant. A draft
// that passes becomes validated. A bundle that fails stays as it is, and is
// returned along with its policy.Problems.
func Validate(ctx context.Context, d sequencer.Database, by identity.Principal, space, ref string) (Bundle, error) {
	q := db.New(d)
	b, err := Get(ctx, q, by.TenantID, space, ref)
	if err != nil {
		return b, err
	}
	_, compiled, err := compile(ctx, q, by.TenantID, b.ID)
	if err != nil {
		return b, err
	}
	if err := checkNames(ctx, q, by.TenantID, b.SpaceID, compiled); err != nil {
		return b, err
	}
	err = recordIfChanged(ctx, d, by.TenantID, by.Did(BundleValidated, event{b.ID, b.SpaceID, b.Hash}), func(q *db.Queries) (int64, error) {
		return q.BundleValidateIfDraft(ctx, by.TenantID, b.ID)
	})
	if err != nil {
		return b, err
	}
	return byID(ctx, q, by.TenantID, b.ID)
}

var gitCommitPattern = regexp.MustCompile(`^([0-9a-f]{7,64})?$`)

// Activate makes a validated bundle its space's active one, from every
// replica's next decision. Activating the active bundle changes nothing, so a
// pipeline may run twice. gitCommit may be empty.
func Activate(ctx context.Context, d sequencer.Database, by identity.Principal, space, ref, gitCommit string) (Bundle, error) {
	if gitCommit = strings.ToLower(gitCommit); !gitCommitPattern.MatchString(gitCommit) {
		return Bundle{}, fault.Invalid("gitCommit", "must be 7 to 64 hexadecimal digits")
	}
	q := db.New(d)
	b, err := Get(ctx, q, by.TenantID, space, ref)
	if err != nil {
		return b, err
	}
	// Nothing returns to draft, so this holds under the lock too.
	if b.State == StateDraft {
		return b, fault.New(fault.InvalidState, "bundle %.12s is a draft; validate it first", b.Hash)
	}
	// Admission waits for the change, so compile before it.
	files, compiled, err := compile(ctx, q, by.TenantID, b.ID)
	if err != nil {
		return b, err
	}
	in, err := names.Space(ctx, q, by.TenantID, b.SpaceID.String())
	if err != nil {
		return b, err
	}
	activation := audit.Activation{SpaceID: in.ID, Space: in.Name, Hash: b.Hash, Files: files, GitCommit: gitCommit}
	id := b.ID
	err = sequencer.Change(ctx, d, by.TenantID, func(q *db.Queries, now time.Time) (audit.Entry, error) {
		if b, err = byID(ctx, q, by.TenantID, id); err != nil || b.State == StateActive {
			return audit.Entry{}, err
		}
		if err := checkNames(ctx, q, by.TenantID, in.ID, compiled); err != nil {
			return audit.Entry{}, err
		}
		if err := q.BundleRetireActive(ctx, by.TenantID, in.ID); err != nil {
			return audit.Entry{}, fmt.Errorf("retire the active bundle: %w", err)
		}
		if err := q.BundleActivate(ctx, db.BundleActivateParams{TenantID: by.TenantID, ID: id, Now: now, GitCommit: gitCommit}); err != nil {
			return audit.Entry{}, fmt.Errorf("activate the bundle: %w", err)
		}
		b, err = byID(ctx, q, by.TenantID, id)
		return by.Did(audit.BundleActivated, activation), err
	})
	return b, err
}

// recordIfChanged commits a write with its event, if it touched a row. Unlike
// sequencer.Change, it makes no replica reload its configuration.
func recordIfChanged(ctx context.Context, d sequencer.Database, tenant uuid.UUID, entry audit.Entry, write func(*db.Queries) (int64, error)) error {
	return pgx.BeginFunc(ctx, d, func(tx pgx.Tx) error {
		rows, err := write(db.New(tx))
		if err != nil {
			return fmt.Errorf("store the bundle: %w", err)
		}
		if rows == 0 {
			return nil
		}
		return sequencer.Record(ctx, tx, tenant, entry)
	})
}
